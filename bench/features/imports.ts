import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { command } from "./command.ts";
import { expectCount, type Feature, listOf, products, type Round } from "./feature.ts";

/** Of the products whose description is HTML, as in a shop system's export. */
const LONG_CELLS = { products: 100, lines: 50 };
const ARRAY_MB = 3;

type Row = Record<string, string | number>;

const csvLine = (cells: Row[string][]): string =>
  cells.map((cell) => `"${`${cell}`.replaceAll('"', '""')}"`).join();

const LINES = {
  csv: (rows: Row[]) => [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)].map(csvLine),
  jsonl: (rows: Row[]) => rows.map((row) => JSON.stringify(row)),
};

async function importing({ stage, shop, folder }: Round, format: string, text: string) {
  const [file, index] = [join(folder, `catalogue.${format}`), `${shop.name}-import`];
  await writeFile(file, text);
  const done = await command("import", file, "--index", index, "--json", "--url", stage.client.url);
  await stage.direct("DELETE", `/${index}?ignore_unavailable=true`);
  return done;
}

async function importMs(round: Round, format: keyof typeof LINES, rows: Row[]): Promise<number> {
  const lines = LINES[format](rows.map((row, id) => ({ id, ...row })));
  const [ms, { stdout, stderr }] = await importing(round, format, lines.join("\n"));
  if (!stdout) throw new Error(stderr);
  const { indexed, failedImages } = JSON.parse(stdout);
  expectCount("products", indexed - failedImages, rows.length);
  return ms;
}

export const imports: Feature[] = [
  ...(["csv", "jsonl"] as const).map(
    (format): Feature => ({
      name: `import of ${format}`,
      input: products,
      time: "linear",
      memory: "flat",
      fresh: true,
      run: (round) => importMs(round, format, round.shop.products),
    }),
  ),
  {
    name: "import of long cells",
    input: () => `${LONG_CELLS.lines} lines a cell`,
    time: "linear",
    memory: "flat",
    run(round) {
      const rows = round.shop.products.slice(0, LONG_CELLS.products).map((product) => {
        const line = (at: number) => `<li class="point-${at}">${product.title}</li>`;
        return { ...product, description: listOf(LONG_CELLS.lines * round.scale, line).join("\n") };
      });
      return importMs(round, "csv", rows);
    },
  },
  {
    name: "refusal of a JSON array",
    input: () => `${ARRAY_MB} MB on one line`,
    time: "linear",
    memory: "linear",
    async run(round) {
      const product = JSON.stringify(round.shop.products[0]);
      const copies = listOf((1e6 * ARRAY_MB * round.scale) / product.length, () => product);
      const [ms, { stderr }] = await importing(round, "jsonl", `[${copies}]`);
      if (!stderr.includes("one JSON value")) throw new Error(stderr);
      return ms;
    },
  },
];
