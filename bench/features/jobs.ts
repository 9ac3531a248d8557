import { setTimeout } from "node:timers/promises";
import type { JobView } from "../../sidecar/api/jobs.ts";
import { MIN_OUTFITS } from "../../sidecar/outfits/sample.ts";
import { seeded } from "../precision/data.ts";
import { type Feature, listOf, products, type Round, timed } from "./feature.ts";

/** Finer than the stage's own, which would blur a job of a second. */
const POLL_MS = 40;
const AUDITED_QUERIES = 100;
const PRODUCTS_AN_OUTFIT = 10;
const PIECES = 4;
const versioning = "internal";

type Result = JobView["result"];

async function resultOf({ stage: { client } }: Round, id: string): Promise<Result> {
  for (;;) {
    const job = await client.admin<JobView>("GET", `/_lookalike/jobs/${id}`);
    if (job.error) throw new Error(job.error);
    if (job.finished_at) return job.result;
    await setTimeout(POLL_MS);
  }
}

/** The latest of each shop, by the job's type. */
const results = new Map<string, Result>();
const earlier = ({ shop }: Round, type: string): Result => results.get(`${shop.name} ${type}`);

function job(
  type: string,
  about: Partial<Feature> & {
    options?(round: Round): object;
    /** Starts it in another way than by its type, and returns its id. */
    start?(round: Round): Promise<string>;
    check(result: Result, round: Round): unknown;
  },
): Feature {
  async function run(round: Round): Promise<number> {
    const { stage, shop } = round;
    const body = { type, profile: shop.name, ...about.options?.(round) };
    const submit = async (): Promise<string> =>
      (await stage.client.admin<JobView>("POST", "/_lookalike/jobs", body)).id;
    const [ms, result] = await timed(async () =>
      resultOf(round, await (about.start ?? submit)(round)),
    );
    if (!about.check(result, round))
      throw new Error(`${type} gave ${JSON.stringify(result).slice(0, 999)}`);
    results.set(`${shop.name} ${type}`, result);
    return ms;
  }
  return { name: type, input: products, time: "linear", memory: "flat", run, ...about };
}

const wroteAll = ({ written }: Result, { shop }: Round): boolean => written === shop.size;

const outfitCount = ({ shop }: Round): number =>
  Math.max(MIN_OUTFITS, shop.size / PRODUCTS_AN_OUTFIT);

function outfitsOf(round: Round): string[][] {
  const random = seeded(1);
  return listOf(outfitCount(round), () =>
    listOf(PIECES, () => `${Math.floor(random() * round.shop.size)}`),
  );
}

/** Activating the shop's own model starts the job, and gives it tags to change. */
async function activateColors(round: Round): Promise<string> {
  const { model } = earlier(round, "train_color");
  const path = `/_lookalike/profiles/${round.shop.name}/color/models/${model}/activate`;
  return (await round.stage.client.admin<{ retag_job: string }>("POST", path)).retag_job;
}

export const jobs: Feature[] = [
  job("backfill", {
    options: () => ({ versioning }),
    check: ({ ready }, { shop }) => ready === shop.size,
  }),
  job("audit", {
    options: () => ({ queries: AUDITED_QUERIES, activate: false }),
    check: ({ precision }) => precision > 0,
  }),
  job("find_duplicates", { memory: "linear", check: ({ largest_group }) => largest_group > 1 }),
  job("train_codebook", { memory: "linear", check: ({ codebook }) => codebook.id }),
  job("write_codebook", {
    after: ["train_codebook"],
    options: (round) => ({ codebook: earlier(round, "train_codebook").codebook.id }),
    check: wroteAll,
  }),
  job("train_color", { memory: "linear", check: ({ model }) => model }),
  job("retag", {
    after: ["train_color"],
    start: activateColors,
    check: ({ documents, written }, { shop }) => documents === shop.size && written > 0,
  }),
  job("train_outfits", {
    input: (round) => `${outfitCount(round)} outfits`,
    memory: "linear",
    options: (round) => ({ outfits: outfitsOf(round), activate: false }),
    check: ({ model }) => model,
  }),
  job("activate_outfits", {
    after: ["train_outfits"],
    options: (round) => ({ id: earlier(round, "train_outfits").model }),
    check: wroteAll,
  }),
  job("train_brands", { memory: "linear", check: ({ active }) => active }),
];

export const leaving: Feature[] = [job("remove", { check: wroteAll })];
