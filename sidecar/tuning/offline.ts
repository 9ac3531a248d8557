/** Compares shapes of codebook on a sample, and says whether a new one would pay. */
import { entryBeside } from "../child-process.ts";
import { runInChild } from "../jobs/child.ts";
import type { JobContext } from "../jobs/job-type.ts";
import type { Exploration, Explored } from "./explore.ts";
import { type Advice, type TuningReport, WORTH_TUNING, withFrontier } from "./report.ts";

const MIN_SAMPLE = 2_000;
/** A new codebook costs a rewrite of every product, so it must save a good part of the work. */
const MUST_SAVE = 0.3;
/** A probe reads its vectors out of order, so at this much work it is no faster than a scan. */
const WORK_OF_A_SCAN = 0.5;

export function adviceFrom(
  points: Explored[],
  target: number,
  active?: number,
): Advice | undefined {
  const precise = points
    .filter(({ encoder, precision }) => encoder === "subvectors" && precision >= target)
    .sort((a, b) => a.work - b.work);
  const now =
    precise.find(({ codebook }) => active !== undefined && codebook === active)?.work ?? 1;
  const { m, k, work } = precise.find(({ codebook }) => codebook === undefined) ?? {};
  if (!m || !k || !work || work > (1 - MUST_SAVE) * Math.min(now, WORK_OF_A_SCAN)) return undefined;
  const saving = Math.round(100 * (1 - work / Math.min(now, 1)));
  const message = `a new codebook with m=${m} and k=${k} would save about ${saving}% of a search's work`;
  return { m, k, work, work_now: Math.min(now, 1), message };
}

export async function exploreCodebooks(
  sample: Float32Array,
  given: { products: number; target: number; seed: number; always_probe?: boolean },
  { layout: { space }, signal, progress }: JobContext,
): Promise<Pick<TuningReport, "offline" | "advice">> {
  const { products, target, seed } = given;
  const { dims, written } = space;
  if (sample.length < MIN_SAMPLE * dims) return { offline: [] };
  const points = await runInChild<Exploration, Explored[]>(
    entryBeside(import.meta.url, "explore-main"),
    { values: sample.length, dims, products, seed, written },
    { signal, floats: [sample], onProgress: (share) => progress(share, 1) },
  );
  const worthIt = products >= WORTH_TUNING || given.always_probe;
  return {
    offline: withFrontier(
      points,
      ({ work }) => work,
      ({ precision }) => precision,
    ),
    advice: worthIt ? adviceFrom(points, target, space.codebook?.id) : undefined,
  };
}
