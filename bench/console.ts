/** Times the requests behind each screen of the console, on a small index and a large one. */
import { program } from "commander";
import { median } from "simple-statistics";
import { storedJson } from "../sidecar/profiles/status-fields.ts";
import { readDataSet } from "./data-set.ts";
import { bulkOf, serveImages } from "./image-host.ts";
import { count, secondsFor, setStage, until } from "./stage.ts";

const EMBEDDED = 500;
const BULK = 1_000;
const RUNS = 5;
const FAILING_HOSTS = 20;

program
  .description("Measures the console's routes")
  .argument("<catalogue>", "a folder with an items.jsonl of id, image, title and colour")
  .option("--sizes <counts>", "of the index, rising", "10000,500000")
  .parse();
const items = readDataSet(program.args[0] as string).slice(0, EMBEDDED);
const stage = await setStage();
const { direct, through, client } = stage;
const host = await serveImages(items, stage.imagePort);
const PROFILE = "/_lookalike/profiles/shop";

/** Copies of enriched products go straight to the cluster. One in fifty has failed. */
async function grow(originals: object[], from: number, to: number): Promise<void> {
  const productAt = (at: number): object => {
    const error = `[image]: cdn${(at / 50) % FAILING_HOSTS}.example answered HTTP 404 Not Found for the image`;
    return at % 50 === 0
      ? { image: "gone", lookalike: JSON.parse(storedJson({ state: "failed", error })) }
      : (originals[at % originals.length] as object);
  };
  for (let first = from; first < to; first += BULK) {
    const products = Array.from({ length: Math.min(BULK, to - first) }, (_, at) =>
      productAt(first + at),
    );
    await direct("POST", "/shop/_bulk", bulkOf(products, first));
  }
}

/** A write before each request keeps the cluster from answering out of its cache. */
async function medianMs(path: string, body?: object): Promise<number> {
  const runs: number[] = [];
  while (runs.length < RUNS) {
    await direct("PUT", "/shop/_doc/newest?refresh", "{}");
    const started = performance.now();
    await client.admin(body ? "POST" : "GET", path, body);
    runs.push(performance.now() - started);
  }
  return Math.round(median(runs));
}

async function timeRoutes(): Promise<Record<string, number>> {
  const { codebooks } = await client.admin<{ codebooks: { id: number }[] }>(
    "GET",
    `${PROFILE}/codebooks`,
  );
  const codebook = `${PROFILE}/codebooks/${codebooks[0]?.id}`;
  const { images } = await client.admin<{ images: number[] }>("GET", `${codebook}/cells`);
  const { groups } = await client.admin<{ groups: { errors: string[] }[] }>(
    "GET",
    `${PROFILE}/failures`,
  );
  const ids = Array.from({ length: 24 }, (_, at) => `${at * 401}`);
  return {
    "list of indices": await medianMs("/_lookalike/indices"),
    "suggested profile": await medianMs("/_lookalike/indices/shop/suggestion"),
    status: await medianMs(`${PROFILE}/status`),
    "24 products by id": await medianMs(`${PROFILE}/products`, { ids }),
    "failure groups": await medianMs(`${PROFILE}/failures`),
    "a page of one group": await medianMs(`${PROFILE}/products`, {
      errors: groups[0]?.errors,
      size: 24,
    }),
    "cell balance": await medianMs(`${codebook}/cells`),
    "a page of the fullest cell": await medianMs(
      `${codebook}/cells/${images.indexOf(Math.max(...images))}?from=96`,
    ),
    "codebook health": await medianMs(codebook),
    "color sample": await medianMs(`${PROFILE}/color/sample`),
  };
}

try {
  await stage.restart({ LOOKALIKE_WATCH_SECONDS: "0", LOOKALIKE_REPAIR_SECONDS: "0" });
  await direct("PUT", "/shop", '{"settings":{"number_of_replicas":0}}');
  await client.admin("PUT", PROFILE, {
    indices: ["shop"],
    images: ["image"],
    fields: { title: "title", color: "colour" },
  });
  const photographed = items.map(({ fields }, at) => ({ ...fields, image: host.urlOf(at) }));
  await through("POST", "/shop/_bulk?refresh", bulkOf(photographed, 0));
  await until(async () => (await count(stage, "shop", "lookalike.state:pending")) === 0);
  const stored = await direct(
    "POST",
    "/shop/_search",
    `{"size":${EMBEDDED},"_source":{"exclude_vectors":false}}`,
  );
  const originals = JSON.parse(stored.text).hits.hits.map(
    (hit: { _source: object }) => hit._source,
  );

  const table: Record<string, Record<string, number>> = {};
  let held = items.length;
  for (const size of program.opts().sizes.split(",").map(Number)) {
    console.log(`${size} products, after ${await secondsFor(() => grow(originals, held, size))} s`);
    held = size;
    for (const [route, ms] of Object.entries(await timeRoutes()))
      table[route] = { ...table[route], [`ms at ${size}`]: ms };
  }
  console.table(table);
} finally {
  host.close();
  await stage.stop();
}
