import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import type { JobContext, JobType } from "../../jobs/job-type.ts";
import { quietly } from "../../jobs/progress.ts";
import {
  type Layout,
  ROOT,
  STANDBY_HOST,
  WAITING,
  waitingIn,
} from "../../profiles/stored-shape.ts";
import type { Background } from "./background.ts";
import { estimate } from "./estimate.ts";
import { fetchingPage } from "./fetching-page.ts";
import { createHandOver } from "./hand-over.ts";
import { rewriteOptions, safeTargetsOf, type Target, targetsOf } from "./job-targets.ts";
import { ownProducts } from "./own-products.ts";
import { onHost } from "./pending-queue.ts";
import { enriching, isEnriched } from "./revisions.ts";
import { type RewritePage, rewriteAll } from "./rewrite-job.ts";
import type { Query } from "./scans.ts";
import { countStates } from "./states.ts";
import { indexHeldVectors } from "./unindexed.ts";

/** A page that has had nothing for the model for this long leaves the rest to the worker. */
const STALL_MS = 3_000;
/** Long enough for the first two retries of a passing failure. */
const SETTLE_MS = 10_000;
const POLL_MS = 1_000;
/** The job ends, and reports them as pending, when the worker finishes none for this long. */
const STUCK_MS = 5 * 60_000;

const backfillOptions = rewriteOptions.extend({
  dry_run: z.boolean().default(false),
  stored_only: z.boolean().default(false),
  /** Accepted as in an audit, though a backfill always puts its result to use. */
  activate: z.literal(true).optional(),
});
export type BackfillOptions = z.infer<typeof backfillOptions>;

export function createBackfillJob(
  background: Background,
  onPending: (profile: string) => void,
): JobType<BackfillOptions> {
  const { client, embedders, facts, images, registry, rewrite } = background;

  function pageRewriter(
    { stored_only: storedOnly }: BackfillOptions,
    { layout, signal }: JobContext,
  ): RewritePage {
    // A slow host would otherwise stall every page that it appears in.
    const runsOut = (elapsedMs: number): boolean =>
      Math.min(elapsedMs, images.backgroundIdleMs()) > STALL_MS;
    const handOver = createHandOver(background, signal);
    const fetching: RewritePage = async (index, page) => {
      const { own, handed } = await handOver(index, page);
      const how = { wants: () => true, runsOut, signal };
      return own.length > 0
        ? [...handed, ...(await fetchingPage(background, index, own, how))]
        : handed;
    };
    return async (index, page) => {
      const outcomes = storedOnly
        ? await rewrite(
            index,
            page,
            enriching(background, index, { wants: isEnriched, signal }),
            signal,
          )
        : await fetching(index, page);
      if (outcomes.some(({ patch }) => patch?.state === "pending" || waitingIn(patch ?? undefined)))
        onPending(layout.profile.name);
      return outcomes;
    };
  }

  /** From now on the repair takes new documents. Those that came past the sidecar meanwhile are taken here. */
  async function adopt(
    targets: Target[],
    options: BackfillOptions,
    context: JobContext,
  ): Promise<number> {
    const query = { bool: { must_not: { exists: { field: `${ROOT}.state` } } } };
    const latecomers = targets.filter(({ whole }) => whole).map((target) => ({ ...target, query }));
    for (const { index } of latecomers) facts.update(index.uuid, { adopted: true });
    const unreported = quietly(context);
    return (
      await rewriteAll(background, latecomers, options, unreported, pageRewriter(options, context))
    ).written;
  }

  /** The markers that the job waits for. All but those for the model on standby need the active one. */
  function awaited({ profile, onStandby }: Layout): Query {
    if (!onStandby) return { bool: { must_not: onHost(STANDBY_HOST) } };
    const { model } = registry.existing(profile.name).space;
    const isDown = model && embedders.of(model).status().state === "failed";
    return isDown ? onHost(STANDBY_HOST) : { match_all: {} };
  }

  /** Waits for the worker to try what the job has left to it, so that `done` means finished. */
  async function settle({ index }: Target, dueBy: number, signal: AbortSignal): Promise<void> {
    const where = { index: index.name, ignore_unavailable: true };
    const due = { range: { [`${WAITING}.due`]: { lte: dueBy } } };
    let fewest = { count: Infinity, at: Date.now() };
    while (Date.now() - fewest.at < STUCK_MS) {
      await client.indices.refresh(where, { signal });
      const handedOver = { bool: { filter: [due, awaited(index.layout)] } };
      const { count } = await client.count({ ...where, query: handedOver }, { signal });
      if (count === 0) return;
      if (count < fewest.count) fewest = { count, at: Date.now() };
      onPending(index.layout.profile.name);
      await setTimeout(POLL_MS, undefined, { signal });
    }
  }

  return {
    options: backfillOptions,
    writes: (options) => !options.dry_run,
    check: (options, layout) =>
      (options.dry_run ? targetsOf : safeTargetsOf)(background, layout, options),
    async run(options, context) {
      const { layout, signal } = context;
      if (options.dry_run) {
        return estimate(background, await targetsOf(background, layout, options), options, context);
      }
      const targets = await safeTargetsOf(background, layout, options);
      const own = ownProducts(targets, context);
      const rewritePage = own.noting(pageRewriter(options, context));
      const tally = await rewriteAll(background, targets, options, context, rewritePage);
      const adopted = options.stored_only ? 0 : await adopt(targets, options, context);
      const indexed = await indexHeldVectors(background, targets, options, quietly(context));
      if (indexed > 0) onPending(layout.profile.name);
      const written = tally.written + adopted + indexed;
      const dueBy = Date.now() + SETTLE_MS;
      for (const target of targets) await settle(target, dueBy, signal);
      return { ...tally, written, ...(await countStates(client, own.targets())) };
    },
  };
}
