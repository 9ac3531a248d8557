/** Reads one index as it is at one moment, so that live writes do not show up as misses. */
import { setTimeout } from "node:timers/promises";
import { postWith } from "../cluster/client.ts";
import { openPointInTime } from "../cluster/point-in-time.ts";
import { LookalikeError } from "../errors.ts";
import type { JobContext } from "../jobs/job-type.ts";
import type { CoveredIndex } from "../profiles/coverage.ts";
import { hasAnyVector } from "../search/knn.ts";
import { countIn, type Scope } from "../search/neighbours.ts";
import type { Parts } from "./parts.ts";

/** While clients are being served, a search is followed by a rest of this many times its length. */
const REST = { asked: 0.5, automatic: 3 };

export interface Snapshot {
  index: CoveredIndex;
  scope: Scope;
  /** Those with a vector. */
  products: number;
  count(query: object): Promise<number>;
  /** Times some work on the cluster, and then makes way for clients. */
  paced<Value>(work: () => Promise<Value>): Promise<{ value: Value; ms: number }>;
}

export async function countProducts(
  scope: Scope,
  { layout, slots }: CoveredIndex,
  query?: object,
): Promise<number> {
  const filter = [hasAnyVector(layout.space, slots), query].filter(Boolean);
  return countIn(scope, { bool: { filter } });
}

export async function withSnapshot<Result>(
  { background: { client }, clientsAreActive }: Parts,
  index: CoveredIndex,
  { signal, automatic }: Pick<JobContext, "signal" | "automatic">,
  read: (snapshot: Snapshot) => Promise<Result>,
): Promise<Result> {
  const { pit, close } = await openPointInTime(client, index.name, signal);
  const scope = { post: postWith(client, signal), sections: { pit } };

  const paced: Snapshot["paced"] = async (work) => {
    const started = performance.now();
    const value = await work();
    const ms = performance.now() - started;
    if (clientsAreActive())
      await setTimeout(ms * (automatic ? REST.automatic : REST.asked), undefined, { signal });
    return { value, ms };
  };
  const count = async (query?: object): Promise<number> =>
    (await paced(() => countProducts(scope, index, query))).value;

  try {
    return await read({ index, scope, products: await count(), count, paced });
  } finally {
    await close();
  }
}

export function noVectors({ layout }: JobContext, index: string | undefined): LookalikeError {
  const where = index ?? layout.profile.indices.join();
  return new LookalikeError("no_vector", `no document in [${where}] has a vector`);
}
