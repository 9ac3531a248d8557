/** What every job that rewrites documents shares: its order, throttle and checkpoint. */
import { setTimeout } from "node:timers/promises";
import { pMapIterable } from "p-map";
import type { JobContext } from "../../jobs/job-type.ts";
import type { CoveredIndex } from "../../profiles/coverage.ts";
import type { Background } from "./background.ts";
import { IndexGone, type Outcome, sameIndex } from "./conditional-write.ts";
import type { RewriteOptions, Target } from "./job-targets.ts";
import { type Listed, snapshotPages } from "./scans.ts";

const PAGE_SIZE = 100;
/** One page's images keep the model busy while the other is read or written. */
const PAGES_AT_ONCE = 2;
const EXAMPLES = 10;

export interface Tally {
  /** Read and considered. */
  documents: number;
  written: number;
  /** The application was writing them on every attempt, or the cluster refused them. */
  skipped: number;
  skipped_examples: { index: string; id: string; reason: string }[];
  /** Deleted while the job was at them. */
  deleted_indices: string[];
}

interface Checkpoint {
  finished: string[];
  current?: { uuid: string; seqNo: number };
  tally: Tally;
}

function count(tally: Tally, index: string, listed: number, outcomes: Outcome[]): void {
  tally.documents += listed;
  for (const { result, reference, reason = "the application kept writing it" } of outcomes) {
    if (result === "written") tally.written++;
    else if (result !== "unchanged" && ++tally.skipped <= EXAMPLES) {
      tally.skipped_examples.push({ index, id: reference.id, reason });
    }
  }
}

/** Passes on pages no faster than `perSecond` documents. A slow spell earns no burst afterwards. */
async function* throttled(
  pages: AsyncIterable<Listed[]>,
  perSecond: number,
  signal: AbortSignal,
): AsyncGenerator<Listed[]> {
  let notBefore = 0;
  for await (const page of pages) {
    if (notBefore > Date.now()) await setTimeout(notBefore - Date.now(), undefined, { signal });
    notBefore = Date.now() + (1000 * page.length) / perSecond;
    yield page;
  }
}

export type RewritePage = (index: CoveredIndex, page: Listed[]) => Promise<Outcome[]>;

export async function rewriteAll(
  background: Background,
  targets: Target[],
  options: RewriteOptions,
  context: JobContext,
  rewritePage: RewritePage,
): Promise<Tally> {
  const { client, coverage, versionings, team } = background;
  const { signal } = context;
  // What a straggler wrote in the old way must be there to be found.
  await team.agreed(signal);
  const fresh: Checkpoint = {
    finished: [],
    tally: { documents: 0, written: 0, skipped: 0, skipped_examples: [], deleted_indices: [] },
  };
  const checkpoint = structuredClone(context.checkpoint as Checkpoint | undefined) ?? fresh;
  const { tally } = checkpoint;
  const perSecond = options.max_per_second ?? Infinity;
  const pageSize = Math.min(PAGE_SIZE, Math.ceil(perSecond));
  const remaining = targets.filter(({ index }) => !checkpoint.finished.includes(index.uuid));

  async function rewriteIndex({ index, query }: Target, later: number): Promise<void> {
    await sameIndex(coverage, index);
    const from = checkpoint.current?.uuid === index.uuid ? checkpoint.current.seqNo : 0;
    const ahead = { bool: { filter: [query, { range: { _seq_no: { gte: from } } }] } };
    await client.indices.refresh({ index: index.name }, { signal });
    const total =
      tally.documents +
      (await client.count({ index: index.name, query: ahead }, { signal })).count +
      later;
    context.progress(tally.documents, total);

    const pages = throttled(
      snapshotPages(client, index, { query: ahead, pageSize, signal }),
      perSecond,
      signal,
    );
    const handle = async (page: Listed[]) => ({ page, outcomes: await rewritePage(index, page) });
    for await (const { page, outcomes } of pMapIterable(pages, handle, {
      concurrency: PAGES_AT_ONCE,
    })) {
      count(tally, index.name, page.length, outcomes);
      checkpoint.current = { uuid: index.uuid, seqNo: page.at(-1)?.seqNo ?? from };
      context.progress(tally.documents, Math.max(total, tally.documents), checkpoint);
    }
  }

  for (const [at, target] of remaining.entries()) {
    versionings.learn(target.index, options.versioning);
    const later = remaining.slice(at + 1).reduce((sum, { documents }) => sum + documents, 0);
    await rewriteIndex(target, later).catch(async (error) => {
      // An old index may well be deleted after an alias swap, which fails whatever was under way.
      const cause = await sameIndex(coverage, target.index).catch((reason) => reason);
      if (!(cause instanceof IndexGone)) throw error;
      tally.deleted_indices.push(target.index.name);
    });
    checkpoint.finished.push(target.index.uuid);
    // So that the result shows, in searches and in the job's own counts.
    await client.indices.refresh(
      { index: target.index.name, ignore_unavailable: true },
      { signal },
    );
  }
  context.progress(tally.documents, tally.documents, checkpoint);
  return tally;
}
