import { z } from "zod";
import { clusterError, reasonOf, statusOf } from "../../cluster/client.ts";
import { LookalikeError } from "../../errors.ts";
import type { CoveredIndex } from "../../profiles/coverage.ts";
import type { Layout } from "../../profiles/stored-shape.ts";
import { versionings as kinds } from "../../store/schema.ts";
import type { Background } from "./background.ts";
import type { Query } from "./scans.ts";

export const rewriteOptions = z.strictObject({
  index: z.string().optional(),
  query: z.record(z.string(), z.unknown()).optional(),
  versioning: z.enum(kinds).optional(),
  max_per_second: z.number().min(0.1).optional(),
});
export type RewriteOptions = z.infer<typeof rewriteOptions>;

export interface Target {
  index: CoveredIndex;
  query: Query;
  /** Whether the query is for every document. */
  whole: boolean;
  documents: number;
  refusal?: string;
}

/** The indices that a job covers, with the number of documents that its query finds in each. */
export async function targetsOf(
  background: Background,
  layout: Layout,
  options: RewriteOptions,
): Promise<Target[]> {
  const { client, profiles, versionings } = background;
  const indices = await profiles.indicesForJob(layout, options.index);
  const counting = indices.map(async (index) => {
    const alias = options.index === undefined ? undefined : index.aliases[options.index]?.filter;
    const query = { bool: { filter: [options.query, alias].filter(Boolean) } } as Query;
    await client.indices.refresh({ index: index.name });
    const { count: documents } = await client.count({ index: index.name, query });
    const refusal =
      documents > 0 ? versionings.safetyOf(index, options.versioning).refusal : undefined;
    return { index, query, whole: !options.query && !alias, documents, refusal };
  });
  return Promise.all(counting).catch((cause) => {
    if (statusOf(cause) !== 400) throw clusterError("count the documents", cause);
    throw new LookalikeError("invalid_request", `the cluster refused the job: ${reasonOf(cause)}`, {
      cause,
    });
  });
}

export async function safeTargetsOf(...given: Parameters<typeof targetsOf>): Promise<Target[]> {
  const targets = await targetsOf(...given);
  const refusal = targets.find((target) => target.refusal)?.refusal;
  if (refusal) throw new LookalikeError("unsafe_rewrite", refusal);
  return targets;
}
