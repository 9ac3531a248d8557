import { z } from "zod";
import type { Parts } from "../audits/parts.ts";
import { productPages } from "../audits/sample.ts";
import { type Snapshot, withSnapshot } from "../audits/snapshot.ts";
import { entryBeside } from "../child-process.ts";
import { LookalikeError } from "../errors.ts";
import { rewriteOptions, targetsOf } from "../indexing/background/job-targets.ts";
import { runInChild } from "../jobs/child.ts";
import type { JobContext, JobType } from "../jobs/job-type.ts";
import { stageOf } from "../jobs/progress.ts";
import { hasAnyVector } from "../search/knn.ts";
import type { DuplicateStore, Group, Member } from "../store/duplicates.ts";
import { pack, rowBytes } from "./packed-vectors.ts";

/** A photo that was resized or compressed again stays above this. Below it, other colors of one design join in. */
export const minSimilarity = z.number().min(0.9).max(1).default(0.99);

const MAX_BYTES = 512 * 2 ** 20;
const KEPT = { groups: 10_000, members: 1_000 };
const READING_SHARE = 0.8;

const findOptions = rewriteOptions
  .pick({ index: true, query: true })
  .extend({ min_similarity: minSimilarity });
type FindOptions = z.infer<typeof findOptions>;

export interface Grouping {
  floats: number;
  dims: number;
  minSimilarity: number;
}

function refuseOver({ index }: Snapshot, images: number): void {
  const most = Math.floor(MAX_BYTES / rowBytes(index.layout.space.dims));
  if (images <= most) return;
  const reason = `[${index.name}] has over ${most} images to compare: take a part of it with [query]`;
  throw new LookalikeError("invalid_request", reason);
}

/** The images of one product are no group by themselves. */
async function groupsIn(
  snapshot: Snapshot,
  filter: object,
  similarity: number,
  context: JobContext,
): Promise<Group[]> {
  const { name: index, layout, slots } = snapshot.index;
  const { dims } = layout.space;
  const products = await snapshot.count(filter);
  refuseOver(snapshot, products);
  const images: Member[] = [];
  const pages: Float32Array[] = [];
  const search = {
    query: { bool: { filter: [hasAnyVector(layout.space, slots), filter] } },
  };
  let read = 0;
  for await (const page of productPages(snapshot, search, products)) {
    const found = page.flatMap(({ id, vectors }) =>
      [...vectors].map(([slot, vector]) => ({ id, slot, vector })),
    );
    images.push(...found.map(({ id, slot }) => ({ id, slot })));
    refuseOver(snapshot, images.length);
    pages.push(
      pack(
        found.map(({ vector }) => vector),
        dims,
      ),
    );
    read += page.length;
    context.progress(READING_SHARE * read, products);
  }

  const rows = await runInChild<Grouping, number[][]>(
    entryBeside(import.meta.url, "groups-main"),
    { floats: (images.length * rowBytes(dims)) / 4, dims, minSimilarity: similarity },
    {
      signal: context.signal,
      floats: pages,
      onProgress: (share) => context.progress(READING_SHARE + (1 - READING_SHARE) * share, 1),
    },
  );
  const groups = rows.map((group) => {
    const members = [
      ...new Map(group.map((row) => [images[row]?.id, images[row] as Member])).values(),
    ];
    return { index, products: members.length, members: members.slice(0, KEPT.members) };
  });
  return groups.filter((group) => group.products > 1);
}

/** Each index by itself, since a rebuild holds every product twice. */
export function createFindJob(parts: Parts, store: DuplicateStore): JobType<FindOptions> {
  async function run(options: FindOptions, context: JobContext): Promise<object> {
    const targets = await targetsOf(parts.background, context.layout, options);
    const byIndex: Group[][] = [];
    for (const [at, { index, query }] of targets.entries()) {
      const stage = stageOf(context, at / targets.length, (at + 1) / targets.length);
      byIndex.push(
        await withSnapshot(parts, index, context, (snapshot) =>
          groupsIn(snapshot, query as object, options.min_similarity, stage),
        ),
      );
    }
    const groups = byIndex.flat().sort((a, b) => b.products - a.products);
    store.replace(context.layout.profile.name, groups.slice(0, KEPT.groups));
    return {
      groups: groups.length,
      products: groups.reduce((sum, group) => sum + group.products, 0),
      largest_group: groups[0]?.products ?? 0,
    };
  }

  return {
    options: findOptions,
    writes: () => false,
    check: (options, layout) => targetsOf(parts.background, layout, options),
    run,
  };
}
