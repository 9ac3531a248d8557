/** Each is timed from the start of its process to the end. */
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import pMap from "p-map";
import { createUploads } from "../../sidecar/images/uploads.ts";
import { expectCount, type Feature, listOf, products, type Round, timed } from "./feature.ts";
import { fillCache } from "./shop.ts";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const PRODUCTS_AN_UPLOAD = 4;

async function commandMs(args: string[], check: (output: string) => void): Promise<number> {
  const env = { LOOKALIKE_ADMIN_TOKEN: "bench" };
  const [ms, { stdout }] = await timed(() => execa("node", [MAIN, ...args], { env }));
  check(stdout);
  return ms;
}

type Row = Record<string, string | number>;

const csvLine = (cells: Row[string][]): string =>
  cells.map((cell) => `"${`${cell}`.replaceAll('"', '""')}"`).join();

const FORMATS: Record<string, (rows: Row[]) => string[]> = {
  csv: (rows) => [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)].map(csvLine),
  jsonl: (rows) => rows.map((row) => JSON.stringify(row)),
};

const imports = Object.entries(FORMATS).map(
  ([format, linesOf]): Feature => ({
    name: `import of ${format}`,
    input: products,
    time: "linear",
    memory: "flat",
    async run({ stage, shop, folder }) {
      const [file, index] = [join(folder, `${shop.name}.${format}`), `${shop.name}-${format}`];
      const rows = shop.products.map((product, id) => ({ id, ...product }));
      await writeFile(file, linesOf(rows).join("\n"));
      const args = ["import", file, "--index", index, "--json", "--url", stage.client.url];
      const ms = await commandMs(args, (output) =>
        expectCount("products", JSON.parse(output).indexed, shop.size),
      );
      await stage.direct("DELETE", `/${index}`);
      return ms;
    },
  }),
);

const uploadsOf = ({ shop }: Round): number => shop.size / PRODUCTS_AN_UPLOAD;
const archiveOf = ({ folder, shop }: Round, kind: string): string =>
  join(folder, `${shop.name}-${kind}.tar`);
const holds = (images: number) => (output: string) =>
  expectCount("images", Number(/images: (\d+)/.exec(output)?.[1]), images);

/** Of a data folder that holds the shop's cache, and this many imported images. */
async function backupMs(round: Round, kind: string, images: number): Promise<number> {
  const { folder, shop, items } = round;
  const dataDir = join(folder, `${shop.name}-${kind}`);
  await mkdir(dataDir);
  fillCache(dataDir, shop);
  const [uploads, photo] = [createUploads(dataDir), await readFile(items[0]?.file as string)];
  const upload = (name: string) => uploads.add(Buffer.concat([photo, Buffer.from(name)]));
  await pMap(listOf(images, String), upload, { concurrency: 32 });
  return commandMs(["backup", archiveOf(round, kind), "--data-dir", dataDir], holds(images));
}

const ofUploads = {
  input: (round: Round) => `${uploadsOf(round)} imported images`,
  time: "linear",
  memory: "flat",
} as const;

export const commands: Feature[] = [
  {
    name: "the search command",
    input: products,
    time: "flat",
    memory: "flat",
    run: ({ stage, shop }) =>
      commandMs(
        [
          "search",
          "--id",
          "1",
          "--index",
          shop.name,
          "--size",
          "7",
          "--json",
          "--url",
          stage.client.url,
        ],
        (output) => expectCount("hits", JSON.parse(output).length, 7),
      ),
  },
  ...imports,
  {
    name: "backup beside a cache",
    input: ({ shop }) => `${shop.size} cached images`,
    // The cache is not saved.
    time: "flat",
    memory: "flat",
    run: (round) => backupMs(round, "cache", 0),
  },
  { ...ofUploads, name: "backup", run: (round) => backupMs(round, "images", uploadsOf(round)) },
  {
    ...ofUploads,
    name: "restore",
    after: ["backup"],
    run(round) {
      const dataDir = join(round.folder, `${round.shop.name}-restored`);
      const args = ["restore", archiveOf(round, "images"), "--data-dir", dataDir];
      return commandMs(args, holds(uploadsOf(round)));
    },
  },
];
