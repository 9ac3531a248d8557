import { program } from "commander";
import { execa } from "execa";
import { quantile } from "simple-statistics";
import { readDataSet } from "./data-set.ts";
import { bulkOf, serveImages } from "./image-host.ts";
import { count, type Send, secondsFor, setStage, until } from "./stage.ts";

const BULK = 1000;
const NEW_IMAGES = 2000;

program
  .description("Measures bounded writes, rebuilds and backfills")
  .argument("<catalogue>", "a folder with an items.jsonl of id and image")
  .option("--sizes <counts>", "of the indices to backfill", "50000,500000")
  .option("--version <version>", "of Elasticsearch")
  .parse();
const options = program.opts<{ sizes: string; version?: string }>();
const items = readDataSet(program.args[0] as string);
const stage = await setStage(options);
const { direct, through, client } = stage;
const host = await serveImages(items, stage.imagePort);
const search = JSON.stringify({ size: 24, query: { match: { title: "blue shirt" } } });

/** Sends products in bulks, one after another, and returns the slowest answer. */
async function load(
  send: Send,
  index: string,
  size: number,
  imageOf = (at: number) => at % items.length,
): Promise<number> {
  let slowest = 0;
  for (let from = 0; from < size; from += BULK) {
    const products = Array.from({ length: Math.min(BULK, size - from) }, (_, at) => ({
      ...items[(from + at) % items.length]?.fields,
      image: host.urlOf(imageOf(from + at)),
    }));
    slowest = Math.max(
      slowest,
      await secondsFor(() => send("POST", `/${index}/_bulk`, bulkOf(products, from))),
    );
  }
  await send("POST", `/${index}/_refresh`);
  return slowest;
}

async function build(measure: string, index: string, replaces?: string): Promise<object> {
  const fetchedBefore = host.fetches();
  let slowest = 0;
  const seconds = await secondsFor(async () => {
    slowest = await load(through, index, items.length);
    await until(async () => (await count(stage, index, "lookalike.state:pending")) === 0);
    const actions = [
      { add: { index, alias: "shop" } },
      ...(replaces ? [{ remove_index: { index: replaces } }] : []),
    ];
    await through("POST", "/_aliases", JSON.stringify({ actions }));
  });
  const { plan } = await through("POST", "/shop/_search", '{"query":{"lookalike":{"id":"0"}}}');
  const ready = await count(stage, "shop", "lookalike.state:ready");
  return {
    measure,
    ready,
    seconds,
    "slowest bulk s": slowest,
    fetched: host.fetches() - fetchedBefore,
    plan,
  };
}

async function storedBytes(index: string): Promise<number> {
  await direct("POST", `/${index}/_forcemerge?max_num_segments=1`);
  await direct("POST", `/${index}/_flush`);
  await direct("POST", `/${index}/_refresh`);
  // Unlike the store's size, this leaves out old files that wait to be deleted.
  const segments = JSON.parse(
    (await direct("GET", `/_cat/segments/${index}?format=json&bytes=b`)).text,
  );
  return segments.reduce((sum: number, { size }: { size: string }) => sum + Number(size), 0);
}

/** An index from before the profile, while a client searches it twice a second. */
async function backfill(
  measure: string,
  size: number,
  imageOf?: (at: number) => number,
): Promise<object> {
  const index = `shop_old_${size}`;
  await direct("PUT", `/${index}`, '{"settings":{"number_of_replicas":0}}');
  await load(direct, index, size, imageOf);
  const before = await storedBytes(index);
  const job = { type: "backfill", profile: "shop", index, versioning: "internal" };
  const dry = await stage.runJob({ ...job, dry_run: true });

  const pid = await stage.restart();
  let [peakKb, finished] = [0, false];
  const times: number[] = [];
  const watching = until(async () => {
    peakKb = Math.max(peakKb, Number((await execa("ps", ["-o", "rss=", "-p", `${pid}`])).stdout));
    const started = performance.now();
    await through("POST", `/${index}/_search`, search);
    times.push(performance.now() - started);
    return finished;
  });
  const seconds = await secondsFor(() => stage.runJob(job));
  finished = true;
  await watching;

  const megabytes = (bytes: number): number => Math.round(bytes / 2 ** 20);
  const row = {
    measure,
    ready: await count(stage, index, "lookalike.state:ready"),
    seconds,
    "dry run s": dry.seconds,
    "disk MB": megabytes((await storedBytes(index)) - before),
    "dry run MB": megabytes(dry.disk_bytes ?? 0),
    "peak RSS MB": Math.round(peakKb / 1024),
    "search p50 ms": Number(quantile(times, 0.5).toFixed(1)),
    "search p95 ms": Number(quantile(times, 0.95).toFixed(1)),
  };
  await direct("DELETE", `/${index}`);
  return row;
}

try {
  await client.admin("PUT", "/_lookalike/profiles/shop", {
    indices: ["shop", "shop_*"],
    images: ["image"],
  });
  const builds = [await build("first build", "shop_1")];
  await stage.runJob({ type: "tune", profile: "shop" });
  builds.push(await build("rebuild", "shop_2", "shop_1"));
  console.table(builds);

  const backfills = [await backfill("new images", NEW_IMAGES, (at) => items.length + at)];
  for (const size of options.sizes.split(","))
    backfills.push(await backfill("cached images", Number(size)));
  console.table(backfills);

  // The first image that it stores pushes all others out of a cache of one.
  await stage.restart({ LOOKALIKE_IMAGE_CACHE_ENTRIES: "1" });
  await through(
    "PUT",
    "/shop_spare/_doc/1",
    JSON.stringify({ image: host.urlOf(items.length + NEW_IMAGES) }),
  );
  console.table([await build("rebuild with no cache", "shop_3", "shop_2")]);
} finally {
  host.close();
  await stage.stop();
}
