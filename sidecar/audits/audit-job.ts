import type { Client } from "@elastic/elasticsearch";
import { z } from "zod";
import { postWith } from "../cluster/client.ts";
import { LookalikeError } from "../errors.ts";
import type { JobType } from "../jobs/job-type.ts";
import type { ProfileAdmin } from "../profiles/admin.ts";
import type { CoveredIndex } from "../profiles/coverage.ts";
import type { Post } from "../proxy/caller.ts";
import { takeCensus } from "../search/census.ts";
import type { Planner } from "../search/planner.ts";
import { AUDITED_K, type Probing, scanPlan } from "../search/plans.ts";
import { findProbing, SHARES } from "./find-probing.ts";
import { createTrials, type Trial } from "./trials.ts";

const auditOptions = z.strictObject({
  index: z.string().optional(),
  queries: z.int().min(50).max(2_000).default(200),
  seed: z.int32().default(1),
  activate: z.boolean().default(true),
});
type AuditOptions = z.infer<typeof auditOptions>;

interface Verdict {
  probing?: Probing;
  /** Why the index is scanned. */
  reason?: string;
  queries: number;
  chosen: Trial;
  scan: Trial;
}

async function auditIndex(
  post: Post,
  index: CoveredIndex,
  { queries: wanted, seed }: AuditOptions,
  onSearch: () => void,
): Promise<Verdict | undefined> {
  const trials = createTrials(post, index, onSearch);
  const sample = await trials.sample(2 * wanted, seed);
  if (sample.length === 0) return undefined;
  const checking = sample.filter((_, at) => at % 2 === 0);
  const tuning = sample.filter((_, at) => at % 2 === 1);
  const scan = await trials.run(checking, () => scanPlan(AUDITED_K));
  const scanned = { queries: checking.length, chosen: scan, scan };

  const { space, profile } = index.layout;
  const { codebook } = space;
  if (!codebook) return { ...scanned, reason: "there is no codebook for this profile's vectors" };
  const census = await takeCensus(post, index, codebook);
  const target = profile.precision_target;
  const found = await findProbing({ trials, codebook, census, target, tuning, checking });
  return "reason" in found
    ? { ...scanned, ...found }
    : { ...scanned, probing: found.probing, chosen: found.trial };
}

function reportOf(index: string, { probing, reason, queries, chosen, scan }: Verdict) {
  return {
    index,
    plan: probing ? "probe" : "scan",
    reason,
    queries,
    precision: chosen.precision.mean,
    precision_lower_bound: chosen.precision.lowerBound,
    probed_share: probing && probing.candidates / probing.images,
    median_ms: chosen.medianMs,
    scan: { precision: scan.precision.mean, median_ms: scan.medianMs },
  } as const;
}

/** Measures precision@100 against exact search, and lets the planner probe where that holds. */
export function createAuditJob(
  client: Client,
  profiles: ProfileAdmin,
  planner: Planner,
): JobType<AuditOptions> {
  return {
    options: auditOptions,
    writes: () => false,
    async run(options, { layout, signal, progress }) {
      const indices = await profiles.indicesForJob(layout, options.index);
      // The truth for two sets, the scan and the check, and at most one trial for each share.
      const searchesEach = options.queries * (4 + SHARES.length);
      const total = searchesEach * indices.length;
      const reports: ReturnType<typeof reportOf>[] = [];
      for (const [at, index] of indices.entries()) {
        let searches = 0;
        const verdict = await auditIndex(postWith(client, signal), index, options, () =>
          progress(at * searchesEach + Math.min(++searches, searchesEach - 1), total),
        );
        signal.throwIfAborted();
        if (options.activate) planner.allow(index, verdict?.probing);
        if (verdict) reports.push(reportOf(index.name, verdict));
      }
      if (reports.length === 0) {
        const where = options.index ?? layout.profile.indices.join();
        throw new LookalikeError("no_vector", `no document in [${where}] has a vector to audit`);
      }
      progress(total, total);
      const precision = Math.min(...reports.map((report) => report.precision));
      return { precision, target: layout.profile.precision_target, indices: reports };
    },
  };
}
