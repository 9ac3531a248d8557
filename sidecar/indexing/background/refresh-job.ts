import type { JobType } from "../../jobs/job-type.ts";
import type { Background } from "./background.ts";
import { fetchingPage } from "./fetching-page.ts";
import { type RewriteOptions, rewriteOptions, safeTargetsOf } from "./job-targets.ts";
import { ownProducts } from "./own-products.ts";
import { isEnriched } from "./revisions.ts";
import { rewriteAll } from "./rewrite-job.ts";
import { countStates } from "./states.ts";

/** Asks each image's host whether the file has changed, and embeds only those that have. */
export function createRefreshJob(background: Background): JobType<RewriteOptions> {
  return {
    options: rewriteOptions,
    writes: () => true,
    check: (options, layout) => safeTargetsOf(background, layout, options),
    async run(options, context) {
      const targets = await safeTargetsOf(background, context.layout, options);
      let notChecked = 0;
      const own = ownProducts(targets, context);
      const rewritePage = own.noting(async (index, page) => {
        const unchecked = new Set<string>();
        const outcomes = await fetchingPage(background, index, page, {
          wants: isEnriched,
          revalidate: true,
          onUnchecked: (url) => unchecked.add(url),
          // The worker cannot take over a check, so a slow host is waited for.
          runsOut: () => false,
          signal: context.signal,
        });
        notChecked += unchecked.size;
        return outcomes;
      });
      const tally = await rewriteAll(background, targets, options, context, rewritePage);
      return {
        ...tally,
        not_checked: notChecked,
        ...(await countStates(background.client, own.targets())),
      };
    },
  };
}
