/** Times each feature at a usual size and at ten times it. Exits with 1 when one fails or grows too fast. */
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "commander";
import { messageOf } from "../../sidecar/errors.ts";
import { readDataSet, spread } from "../data-set.ts";
import { serveImages } from "../image-host.ts";
import { setStage } from "../stage.ts";
import { backups } from "./backups.ts";
import { documents } from "./documents.ts";
import type { Feature, Round } from "./feature.ts";
import { imports } from "./imports.ts";
import { jobs, leaving } from "./jobs.ts";
import { withPeakMemory } from "./memory.ts";
import { routes } from "./routes.ts";
import { searches } from "./searches.ts";
import { embedPhotos, fillCache, makeShop, openShop, PHOTOS, type Shop } from "./shop.ts";
import { type Measured, rowOf, SCALE } from "./verdict.ts";

/** In the order that they run. Each starts on a fresh sidecar. */
const PARTS = { jobs, searches: [...searches, ...routes], documents, imports, backups, leaving };
const UNWATCHED = { LOOKALIKE_WATCH_SECONDS: "0", LOOKALIKE_REPAIR_SECONDS: "0" };
/** So that every share of a shop is a whole number. */
const SIZE_STEP = 200;

program
  .description("Measures how each feature's time and memory grow with its input")
  .argument("<catalogue>", "a folder with an items.jsonl of image, title, category and colour")
  .option("--products <count>", `the usual size, a multiple of ${SIZE_STEP}`, Number, 2_000)
  .option("--only <names...>", `features, or parts: ${Object.keys(PARTS).join(", ")}`)
  .parse();
const { products: size, only } = program.opts<{ products: number; only?: string[] }>();
if (!(size > 0 && size % SIZE_STEP === 0))
  program.error(`--products must be a multiple of ${SIZE_STEP}`);

const all = Object.values(PARTS).flat();
function withEarlier(name: string): Feature[] {
  const named = PARTS[name as keyof typeof PARTS] ?? all.filter((each) => each.name === name);
  if (named.length === 0) program.error(`there is no feature or part "${name}"`);
  return named.flatMap((each) => [each, ...(each.after ?? []).flatMap(withEarlier)]);
}
// The backfill gives the products their vectors.
const chosen = new Set(only ? ["backfill", ...only].flatMap(withEarlier) : all);

const catalogue = readDataSet(program.args[0] as string);
const items = spread(catalogue, PHOTOS);
const folder = await mkdtemp(join(tmpdir(), "lookalike-features-"));
const stage = await setStage({ dataDir: folder });
const host = await serveImages(items, stage.imagePort);

async function measure(features: Feature[], round: Round): Promise<Measured[]> {
  let pid = 0;
  const measured: Measured[] = [];
  for (const { name, input, fresh, run } of features) {
    if (fresh || !pid) pid = await stage.restart(UNWATCHED);
    const { value: ms, ...memory } = await withPeakMemory(pid, () =>
      run(round).catch((error) => {
        console.error(`${name} failed: ${messageOf(error)}`);
        process.exitCode = 1;
        return Number.NaN;
      }),
    );
    console.log(`${name}, times ${round.scale}: ${ms.toFixed(1)} ms`);
    measured.push({ input: input(round), ms, ...memory });
  }
  return measured;
}

try {
  const photos = await embedPhotos(stage, items, host);
  const [shop, largeShop] = [1, SCALE].map((scale) =>
    makeShop({ name: `shop${scale}x`, size: scale * size }, photos, catalogue, host),
  ) as [Shop, Shop];
  for (const each of [shop, largeShop]) {
    fillCache(folder, each);
    await openShop(stage, each);
  }
  const round = { stage, scale: 1, shop, largeShop, items, host, folder };
  const table: Record<string, ReturnType<typeof rowOf>> = {};
  for (const part of Object.values(PARTS)) {
    const features = part.filter((each) => chosen.has(each));
    if (features.length === 0) continue;
    // The large one meets the colder engine, so warming up can only overstate growth.
    const large = await measure(features, { ...round, scale: SCALE, shop: largeShop });
    const usual = await measure(features, round);
    for (const [at, feature] of features.entries())
      table[feature.name] = rowOf(feature, usual[at] as Measured, large[at] as Measured);
  }
  console.table(table);
  if (Object.values(table).some((row) => row["grows too fast"])) process.exitCode = 1;
} finally {
  host.close();
  await stage.stop();
  await rm(folder, { recursive: true });
}
