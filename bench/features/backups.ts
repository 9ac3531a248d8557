import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import pMap from "p-map";
import { createUploads } from "../../sidecar/images/uploads.ts";
import { openDatabase } from "../../sidecar/store/database.ts";
import { command } from "./command.ts";
import { expectCount, type Feature, listOf, type Round } from "./feature.ts";
import { fillCache } from "./shop.ts";

const PRODUCTS_AN_UPLOAD = 4;
/** The cache also keeps the images of products that have gone. */
const CACHED_A_PRODUCT = 5;

const uploadsOf = ({ shop }: Round): number => shop.size / PRODUCTS_AN_UPLOAD;

async function newFolder({ folder, shop }: Round, kind: string): Promise<string> {
  const dataDir = join(folder, `${shop.name}-${kind}`);
  await mkdir(dataDir);
  return dataDir;
}

async function commandMs(name: string, round: Round, dataDir: string, images: number) {
  const archive = join(round.folder, `${round.shop.name}-${images}.tar`);
  const [ms, { stdout, stderr }] = await command(name, archive, "--data-dir", dataDir);
  expectCount(stderr || "images", Number(/images: (\d+)/.exec(stdout)?.[1]), images);
  return ms;
}

const ofUploads = {
  input: (round: Round) => `${uploadsOf(round)} imported images`,
  time: "linear",
  memory: "flat",
} as const;

export const backups: Feature[] = [
  {
    name: "backup beside a cache",
    input: ({ shop }) => `${CACHED_A_PRODUCT * shop.size} cached images`,
    // The cache is not saved.
    time: "flat",
    memory: "flat",
    async run(round) {
      const dataDir = await newFolder(round, "cache");
      for (const name of listOf(CACHED_A_PRODUCT, String))
        fillCache(dataDir, { ...round.shop, name });
      return commandMs("backup", round, dataDir, 0);
    },
  },
  {
    ...ofUploads,
    name: "backup",
    async run(round) {
      const dataDir = await newFolder(round, "images");
      openDatabase(dataDir).$client.close();
      const uploads = createUploads(dataDir);
      const photo = await readFile(round.items[0]?.file as string);
      const upload = (name: string) => uploads.add(Buffer.concat([photo, Buffer.from(name)]));
      await pMap(listOf(uploadsOf(round), String), upload, { concurrency: 32 });
      return commandMs("backup", round, dataDir, uploadsOf(round));
    },
  },
  {
    ...ofUploads,
    name: "restore",
    after: ["backup"],
    run: async (round) =>
      commandMs("restore", round, await newFolder(round, "restored"), uploadsOf(round)),
  },
];
