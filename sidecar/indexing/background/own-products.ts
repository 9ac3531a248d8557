/** A job with a query reports the states of the products that it took, not of their whole indices. */
import type { JobContext } from "../../jobs/job-type.ts";
import { ROOT } from "../../profiles/stored-shape.ts";
import type { Target } from "./job-targets.ts";
import type { RewritePage } from "./rewrite-job.ts";

/** Under the cluster's default `index.max_terms_count`. */
const MAX_IDS = 50_000;

export interface OwnProducts {
  noting(rewritePage: RewritePage): RewritePage;
  /** For `countStates`, once the job has run. */
  targets(): Target[];
}

/**
 * Products leave a query such as `lookalike.state:failed` as the job works on them, so there their
 * ids are kept. With too many, or after a restart, the whole index is counted, which hides no failure.
 */
export function ownProducts(targets: Target[], { checkpoint }: JobContext): OwnProducts {
  const changing = targets.filter(({ query }) => JSON.stringify(query).includes(ROOT));
  const ids = new Map(checkpoint ? [] : changing.map(({ index }) => [index.uuid, [] as string[]]));
  return {
    noting: (rewritePage) => (index, page) => {
      const count = ids.get(index.uuid)?.push(...page.map(({ id }) => id)) ?? 0;
      if (count > MAX_IDS) ids.delete(index.uuid);
      return rewritePage(index, page);
    },
    targets: () =>
      targets.map((target) => {
        if (!changing.includes(target)) return target;
        const _id = ids.get(target.index.uuid);
        return { ...target, query: _id ? { terms: { _id } } : { match_all: {} } };
      }),
  };
}
