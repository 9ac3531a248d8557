import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { JobContext, JobType } from "../../jobs/job-type.ts";
import type { CoveredIndex } from "../../profiles/coverage.ts";
import { type Stored, WAITING } from "../../profiles/stored-shape.ts";
import { type Background, modelFor } from "./background.ts";
import { estimate } from "./estimate.ts";
import {
  type RewriteOptions,
  rewriteOptions,
  safeTargetsOf,
  type Target,
  targetsOf,
} from "./job-targets.ts";
import { withPatience } from "./patience.ts";
import { enriching } from "./revisions.ts";
import { type RewritePage, rewriteAll } from "./rewrite-job.ts";
import type { Outcome } from "./rewriter.ts";
import type { Listed } from "./scans.ts";
import { countStates } from "./states.ts";

/** A page that has had nothing for the model for this long leaves the rest to the worker. */
const STALL_MS = 3_000;
/** Long enough for the first two retries of a passing failure. */
const SETTLE_MS = 10_000;
const POLL_MS = 1_000;

const backfillOptions = rewriteOptions.extend({
  dry_run: z.boolean().default(false),
  stored_only: z.boolean().default(false),
  /** The other job types take it, and a backfill always puts its result to use. */
  activate: z.boolean().optional(),
});
type BackfillOptions = z.infer<typeof backfillOptions>;

const isEnriched = (stored: Stored | undefined): boolean => Boolean(stored?.state);

export function createBackfillJobs(
  background: Background,
  onPending: (profile: string) => void,
): { backfill: JobType<BackfillOptions>; refresh: JobType<RewriteOptions> } {
  const { client, facts, images, embedder, fillSlots, rewrite } = background;

  async function fetchingPage(
    index: CoveredIndex,
    page: Listed[],
    revalidate: boolean,
    signal: AbortSignal,
  ): Promise<Outcome[]> {
    await modelFor(index.layout, embedder, signal);
    // A slow host would stall every page that it appears in. The worker cannot take over a refresh.
    const stalls = (elapsedMs: number): boolean =>
      !revalidate && Math.min(elapsedMs, images.backgroundIdleMs()) > STALL_MS;
    return withPatience(signal, stalls, (patience) => {
      const wants = revalidate ? isEnriched : () => true;
      const how = {
        wants,
        revalidate,
        fetch: images.batch("background", patience),
        signal: patience,
      };
      return rewrite(index, page, enriching(fillSlots, index.layout, how), signal);
    });
  }

  /** Waits for the worker to try what the job has left to it, so that `done` means finished. */
  async function settle(targets: Target[], { layout, signal }: JobContext): Promise<void> {
    const handedOver = { range: { [`${WAITING}.due`]: { lte: Date.now() + SETTLE_MS } } };
    for (const {
      index: { name: index },
      query,
    } of targets) {
      for (;;) {
        await client.indices.refresh({ index, ignore_unavailable: true }, { signal });
        const left = { bool: { filter: [query, handedOver] } };
        if (
          (await client.count({ index, query: left, ignore_unavailable: true }, { signal }))
            .count === 0
        )
          break;
        await modelFor(layout, embedder, signal);
        await sleep(POLL_MS, undefined, { signal });
      }
    }
  }

  async function run(
    options: RewriteOptions,
    context: JobContext,
    rewritePage: RewritePage,
    adopts: boolean,
  ): Promise<object> {
    const targets = await safeTargetsOf(background, context.layout, options);
    const tally = await rewriteAll(background, targets, options, context, async (index, page) => {
      const outcomes = await rewritePage(index, page);
      if (outcomes.some(({ patch }) => patch?.state === "pending"))
        onPending(index.layout.profile.name);
      return outcomes;
    });
    for (const { index, whole } of targets)
      if (adopts && whole) facts.update(index.uuid, { adopted: true });
    await settle(targets, context);
    return { ...tally, ...(await countStates(client, targets)) };
  }

  return {
    backfill: {
      options: backfillOptions,
      writes: (options) => !options.dry_run,
      check: (options, layout) =>
        (options.dry_run ? targetsOf : safeTargetsOf)(background, layout, options),
      async run(options, context) {
        const { layout, signal } = context;
        if (options.dry_run)
          return estimate(
            background,
            await targetsOf(background, layout, options),
            options,
            context,
          );
        const fromStored = enriching(fillSlots, layout, { wants: isEnriched, signal });
        const rewritePage: RewritePage = (index, page) =>
          options.stored_only
            ? rewrite(index, page, fromStored, signal)
            : fetchingPage(index, page, false, signal);
        return run(options, context, rewritePage, !options.stored_only);
      },
    },
    refresh: {
      options: rewriteOptions,
      writes: () => true,
      check: (options, layout) => safeTargetsOf(background, layout, options),
      run: (options, context) =>
        run(
          options,
          context,
          (index, page) => fetchingPage(index, page, true, context.signal),
          false,
        ),
    },
  };
}
