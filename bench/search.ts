import { readFile } from "node:fs/promises";
import { program } from "commander";
import { readDataSet, spread } from "./data-set.ts";
import { bulkRates, importRate } from "./indexing.ts";
import { filtersFor, precision, selfRetrieval, smallCopy, vectorsOf } from "./quality.ts";
import { INDEX, setStage } from "./stage.ts";
import { readProducts } from "./truth.ts";

const QUERIES = 300;
const SELF_QUERIES = 1000;

program
  .description("Indexes a catalogue through the sidecar, then measures precision")
  .argument("<catalogue>", "a folder with an items.jsonl of id, image, title and category")
  .option("--other-photos <folder>", "photos of things that are not in the catalogue, as queries")
  .option("--large-images <folder>", "images to fetch by URL, in place of the catalogue's")
  .option("--data-dir <folder>", "keeps vectors between runs, which voids the indexing rates")
  .parse();
const [catalogue = ""] = program.args;
const options = program.opts<{ otherPhotos?: string; largeImages?: string; dataDir?: string }>();

const stage = await setStage(options);
try {
  console.table([
    await importRate(stage, catalogue),
    ...(await bulkRates(stage, options.largeImages ?? catalogue)),
  ]);
  console.log(
    "audit:",
    JSON.stringify(await stage.runJob({ type: "audit", profile: INDEX, activate: true })),
  );

  const items = readDataSet(catalogue);
  const heldOut = spread(
    items.filter((item) => item.heldOut),
    QUERIES,
  );
  const products = await readProducts(stage.direct);
  const filters = filtersFor(products);
  const vectors = await vectorsOf(stage, await Promise.all(heldOut.map(smallCopy)));
  const querySets = new Map([["small copies of product photos", vectors]]);
  if (options.otherPhotos) {
    const others = spread(readDataSet(options.otherPhotos), QUERIES).map(({ file }) =>
      readFile(file),
    );
    querySets.set("other photos", await vectorsOf(stage, await Promise.all(others)));
  }
  for (const [name, queries] of querySets) {
    const rows: object[] = [];
    for (const filter of filters) rows.push(await precision(stage, queries, filter));
    console.log(name);
    console.table(rows);
  }

  console.log(
    "found in the top 3 by a small copy of its photo:",
    await selfRetrieval(stage, spread(items, SELF_QUERIES)),
  );
} finally {
  await stage.stop();
}
