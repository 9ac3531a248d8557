/** The published codebook, and the time and memory of training and tuning, on a large index. */
import { setTimeout } from "node:timers/promises";
import { quantile, sum } from "simple-statistics";
import type { CodebookView } from "../../sidecar/codebooks/view.ts";
import { defaultModel } from "../../sidecar/embedding/default-model.ts";
import type { TuningReport } from "../../sidecar/tuning/report.ts";
import { processes } from "../processes.ts";
import { type Stage, secondsFor } from "../stage.ts";
import type { DataSet } from "./data.ts";
import { grow } from "./grow.ts";
import { UNWATCHED } from "./recovery.ts";
import { report, rounded, shopOn } from "./shop.ts";

const INDEX = "scale";
const PUBLISHED = { m: 64, k: 256 };
const SEED_INDEX = 30_000;
const QUERIES = 200;
const SHOPPER_PAUSE_MS = 100;

/** Resident megabytes of the sidecar and its children, the image model's among them. */
async function megabytesOf(sidecar: number): Promise<number> {
  const own = (await processes()).filter(({ pid, parent }) => [pid, parent].includes(sidecar));
  return sum(own.map(({ mb }) => mb));
}

/** Runs a job on a fresh sidecar while a shopper keeps searching through it. */
async function underTraffic(stage: Stage, job: string, run: () => Promise<unknown>) {
  const pid = await stage.restart(UNWATCHED);
  const memory = [await megabytesOf(pid)];
  const times: number[] = [];
  let running = true;
  const shopping = (async () => {
    while (running) {
      const started = performance.now();
      await stage.through("GET", `/${INDEX}/_search?q=lot:${times.length % 100}&_source=false`);
      times.push(performance.now() - started);
      if (times.length % 2 === 0) memory.push(await megabytesOf(pid));
      await setTimeout(SHOPPER_PAUSE_MS);
    }
  })();
  const seconds = await secondsFor(run).finally(() => {
    running = false;
  });
  await shopping;
  return {
    job,
    seconds,
    "MB before": Math.round(memory[0] ?? 0),
    "peak MB": Math.round(Math.max(...memory)),
    "search p50 ms": rounded(quantile(times, 0.5), 1),
    "p99 ms": rounded(quantile(times, 0.99), 1),
    "slowest ms": Math.round(Math.max(...times)),
  } as const;
}

export async function scale(stage: Stage, data: DataSet, size: number): Promise<void> {
  const products = await grow(data.products, size);
  const shop = shopOn(stage, INDEX, { dims: defaultModel.dims, model: defaultModel.name });
  await shop.setProfile();
  // Trained on a part and put in place first, so that the index is written once.
  await shop.load(products.filter((_, at) => at % Math.ceil(size / SEED_INDEX) === 0));
  const { codebook } = await shop.job<{ codebook: CodebookView }>("train_codebook", {
    ...PUBLISHED,
    seed: 1,
  });
  await stage.through("DELETE", `/${INDEX}`);
  const activation = { codebook: codebook.id, activate: true, always_probe: true, seed: 1 };
  await shop.job("write_codebook", activation);
  const loading = await secondsFor(() => shop.load(products));
  console.log(`${size} vectors with 65 tokens each: ${Math.round(size / loading)} a second`);

  await shop.job("write_codebook", activation);
  const { plan } = await shop.status();
  const served = await shop.measure(products, data.unseen.slice(-QUERIES));
  console.log("m=64, k=256:", JSON.stringify(plan));
  console.table([served]);
  report(
    "m=64, k=256 is served at a precision@100 over 0.98 in a median under 100 ms",
    plan.codebook === codebook.id && served.precision > 0.98 && served["p50 ms"] < 100,
  );

  const training = [
    await underTraffic(stage, "train_codebook", () => shop.job("train_codebook")),
    await underTraffic(stage, "train_codebook m=64", () => shop.job("train_codebook", PUBLISHED)),
  ];
  // With the starter on standby, it has two codebooks to tune.
  const tuning = await underTraffic(stage, "tune", () => shop.job("tune", { seed: 2 }));
  console.table([...training, tuning]);
  const { reports } = await stage.client.admin<{ reports: [TuningReport] }>(
    "GET",
    `${shop.path}/tunings`,
  );
  const tuned = await stage.client.admin<TuningReport>(
    "GET",
    `${shop.path}/tunings/${reports[0].id}`,
  );
  console.table(
    tuned.points.map(({ m, plan, precision, latency_ms, frontier }) => ({
      m,
      ...plan,
      precision: rounded(precision.mean),
      ms: latency_ms.p50,
      frontier,
    })),
  );
  console.log(JSON.stringify({ codebooks: tuned.codebooks, advice: tuned.advice }));

  const isSmallAndPolite = (row: typeof tuning): boolean =>
    row["peak MB"] < 1024 && row["slowest ms"] < 1000;
  report(
    "training takes under 60 s and 1 GB, while the proxy answers",
    training.every((row) => row.seconds < 60 && isSmallAndPolite(row)),
  );
  report(
    "tuning takes under 5 minutes and 1 GB, while the proxy answers",
    tuning.seconds < 300 && isSmallAndPolite(tuning),
  );
  await shop.close();
}
