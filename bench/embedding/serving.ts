import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Device } from "../../sidecar/embedding/runtime.ts";
import { readDataSet } from "../data-set.ts";
import { bulkRates } from "../indexing.ts";
import type { Stage } from "../stage.ts";
import { pictureOf } from "./default-network.ts";
import { callsASecond, withEmbedder } from "./running.ts";
import { modelRate } from "./speed.ts";

/** During the first, a new Elasticsearch compiles its own code on the same cores. */
const BULKS = 4;
const STARTS = 3;
const POLL_MS = 20;

/** The same files three times: their pixels alone, from their bytes, and from their URLs. */
export async function timePipeline(stage: Stage, folder: string, device: Device): Promise<void> {
  const files = readDataSet(folder).map(({ file }) => readFileSync(file));
  const pixelsOf = async (at: number) =>
    (await pictureOf(files[at % files.length] as Buffer)).pixels;
  const images = await Promise.all(files.map((_, at) => pixelsOf(at)));
  const [model, decoded] = await withEmbedder({ device }, async (embedder, batchSize) => [
    await modelRate(embedder, batchSize, images),
    await callsASecond(async (at) => embedder.embed(await pixelsOf(at), "index"), 4 * batchSize),
  ]);
  console.log(`Images a second: the model ${model}; decoding and the model ${decoded}`);
  const rows: object[] = [];
  for (let round = 0; round < BULKS; round++) {
    const [bulk] = (await bulkRates(stage, folder, round)) as [
      Record<"products" | "ready" | "a second", number>,
    ];
    if (bulk.ready < bulk.products) throw new Error(`only ${bulk.ready} products became ready`);
    const percent = (rate: number): number => Math.round((100 * bulk["a second"]) / rate);
    rows.push({
      "URLs to documents": bulk["a second"],
      "% of the model": percent(model),
      "% of decoding and the model": percent(decoded),
    });
  }
  console.table(rows);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** From the end of one sidecar's process until the next one's model is ready. */
export async function timeWarmStart(stage: Stage, pid: number, device: Device): Promise<void> {
  const isReady = async (): Promise<boolean> => {
    const health = await stage.through("GET", "/_lookalike/health").catch(() => undefined);
    return JSON.parse(health?.text ?? "{}").model?.state === "ready";
  };
  async function secondsAfter(previous: number, signal: AbortSignal): Promise<number> {
    while (isAlive(previous)) await setTimeout(1, undefined, { signal });
    const start = performance.now();
    while (!(await isReady())) await setTimeout(POLL_MS, undefined, { signal });
    return Number(((performance.now() - start) / 1000).toFixed(2));
  }
  const seconds: number[] = [];
  for (let running = pid; seconds.length < STARTS; ) {
    const [next, took] = await Promise.all([
      stage.restart({ LOOKALIKE_DEVICE: device }),
      secondsAfter(running, AbortSignal.timeout(60_000)),
    ]);
    running = next;
    seconds.push(took);
  }
  console.log(`Warm starts, in seconds: ${seconds.join(", ")}`);
}
