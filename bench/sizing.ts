/** The bytes that one image adds to an index, by field. None of it depends on the machine's load. */
import { program } from "commander";
import { readDataSet } from "./data-set.ts";
import { bulkOf, serveImages } from "./image-host.ts";
import { count, setStage } from "./stage.ts";

const BULK = 500;

program
  .description("Measures disk and memory for each image")
  .argument("<catalogue>", "a folder with an items.jsonl of id and image")
  .option("--version <version>", "of Elasticsearch")
  .parse();
const items = readDataSet(program.args[0] as string);
const stage = await setStage({ version: program.opts().version });
const { direct, through, client } = stage;
const host = await serveImages(items, stage.imagePort);
const each = (bytes: number): number => Math.round(bytes / items.length);

/** Bytes for each product, once merged: in all, of each of Lucene's kinds of file, and of each field. */
async function measure(index: string): Promise<Record<string, number>> {
  await direct("POST", `/${index}/_forcemerge?max_num_segments=1`);
  await direct("POST", `/${index}/_refresh`);
  const path = `/${index}/_disk_usage?run_expensive_tasks=true&flush=true`;
  const { all_fields, fields } = JSON.parse((await direct("POST", path)).text)[index];
  const stats = await direct("GET", `/${index}/_stats/segments?include_segment_file_sizes=true`);
  const files = JSON.parse(stats.text)._all.primaries.segments.file_sizes;
  return Object.fromEntries([
    ["all", each(all_fields.total_in_bytes)],
    ...Object.keys(files).map((kind) => [`.${kind} files`, each(files[kind].size_in_bytes)]),
    ...Object.keys(fields).map((name) => [name, each(fields[name].total_in_bytes)]),
  ]);
}

try {
  const settings = { number_of_replicas: 0, compound_format: false };
  await client.admin("PUT", "/_lookalike/profiles/shop", { indices: ["shop"], images: ["image"] });
  for (const index of ["shop", "plain"]) {
    await through("PUT", `/${index}`, JSON.stringify({ settings }));
    for (let first = 0; first < items.length; first += BULK) {
      const products = items
        .slice(first, first + BULK)
        .map((_, at) => ({ image: host.urlOf(first + at) }));
      // This client waits for the images, so that no second write leaves its history in the index.
      await client.cluster("POST", `/${index}/_bulk`, bulkOf(products, first));
    }
  }
  const [plain, enriched] = [await measure("plain"), await measure("shop")];
  const ready = await count(stage, "shop", "lookalike.state:ready");
  if (ready !== items.length) throw new Error(`only ${ready} products are ready`);
  const added = Object.entries(enriched).map(
    ([name, bytes]) => [name, bytes - (plain[name] ?? 0)] as const,
  );
  console.log(`Bytes added to each of ${items.length} products, which take ${plain.all} without:`);
  console.table(Object.fromEntries(added.filter(([, bytes]) => bytes > 0)));
} finally {
  host.close();
  await stage.stop();
}
