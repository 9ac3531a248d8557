/** What is stored of a tuning, and served. */
import { z } from "zod";
import { figures, reportHead } from "../audits/report.ts";
import { probeSettings } from "../search/plans.ts";

/** Below this many products a scan takes a millisecond or two, which tokens cannot better by much. */
export const WORTH_TUNING = 10_000;

const frontier = z.boolean().describe("No other point is both cheaper and more precise.");

const point = figures.extend({
  name: z.enum(["scan", "probe"]),
  plan: probeSettings.optional().describe("Give it to a `tune` job as `plan` to put it to use."),
  m: z.int().optional(),
  k: z.int().optional(),
  frontier,
});
export type Point = z.infer<typeof point>;

const offlinePoint = z.object({
  encoder: z.enum(["subvectors", "rounding"]),
  codebook: z.int().optional().describe("Absent for one that was trained only to be compared."),
  m: z.int(),
  k: z.int().optional(),
  decimals: z.int().optional(),
  share: z.number().optional(),
  t: z.int(),
  precision: z.number(),
  work: z.number().describe("Vectors scored and postings read, where a scan is 1."),
  frontier,
});
export type OfflinePoint = z.infer<typeof offlinePoint>;

export const advice = z
  .object({ m: z.int(), k: z.int(), work: z.number(), work_now: z.number(), message: z.string() })
  .describe("A new codebook that would pay.");
export type Advice = z.infer<typeof advice>;

export const tuningSummary = reportHead.extend({
  applied: z.boolean(),
  codebooks: z.array(
    z.object({
      codebook: z.int(),
      plan: probeSettings.optional(),
      reason: z.string().optional().describe("Why searches do not probe with it."),
      checked: figures.optional().describe("On queries that the plan was not chosen on."),
      checked_under_filters: figures.optional(),
    }),
  ),
  advice: advice.optional(),
});

export const tuningReport = tuningSummary.extend({
  points: z.array(point).describe("Measured on the cluster."),
  offline: z.array(offlinePoint).describe("Worked out on a sample."),
});
export type TuningReport = z.infer<typeof tuningReport>;

export function withFrontier<Each>(
  points: Each[],
  cost: (each: Each) => number,
  precision: (each: Each) => number,
): (Each & { frontier: boolean })[] {
  let best = -Infinity;
  return points
    .toSorted((a, b) => cost(a) - cost(b) || precision(b) - precision(a))
    .map((each) => {
      const frontier = precision(each) > best;
      best = Math.max(best, precision(each));
      return { ...each, frontier };
    });
}
