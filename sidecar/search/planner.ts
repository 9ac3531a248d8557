import type { Logger } from "pino";
import type { Post } from "../proxy/caller.ts";
import { createRecentCache } from "../recent-cache.ts";
import type { PlanStore } from "../store/plans.ts";
import { takeCensus } from "./census.ts";
import { AUDITED_K, exactPlan, type Plan, type Probing, probingPlan, scanPlan } from "./plans.ts";
import type { Target } from "./targets.ts";

const CENSUS_LIFE_MS = 5_000;
/** On a large index a census is kept longer, so that counting takes about 1% of one core. */
const CENSUS_LIVES_PER_COST = 200;

interface Wish {
  vector: Float32Array;
  k: number;
  exact: boolean;
  filtered: boolean;
}

export interface Planner {
  choose(target: Target, wish: Wish): Promise<Plan>;
  allow(indexUuid: string, probing: Probing | undefined): void;
}

/** `post` has the sidecar's own rights. It only counts cells, and no caller sees the counts. */
export function createPlanner(store: PlanStore<Probing>, post: Post, log: Logger): Planner {
  let allowed = store.byIndexUuid();
  const censuses = createRecentCache<Awaited<ReturnType<typeof takeCensus>> | undefined>((census) =>
    Math.max(CENSUS_LIFE_MS, (census?.tookMs ?? 0) * CENSUS_LIVES_PER_COST),
  );

  async function choose(target: Target, { vector, k, exact, filtered }: Wish): Promise<Plan> {
    if (exact) return exactPlan;
    const [index, ...others] = target.indices;
    const { codebook } = target.space;
    const probing = index && allowed.get(index.uuid);
    // An audit speaks for unfiltered searches of one index. Under a filter the neighbours may lie
    // far from the query's cells, and the filter has already cut the scan short.
    const audited =
      others.length === 0 &&
      !filtered &&
      !target.filtered &&
      k <= AUDITED_K &&
      probing?.codebook === codebook?.id;
    if (!audited || !probing || !codebook) return scanPlan(k);
    if (probing.precision < index.layout.profile.precision_target) return scanPlan(k);

    const census = await censuses.get(index.uuid, () =>
      takeCensus(post, index, codebook).catch((error) => {
        log.warn({ err: error }, `cannot count the cells of [${index.name}], so it is scanned`);
        return undefined;
      }),
    );
    return census ? probingPlan(probing, codebook, census, vector) : scanPlan(k);
  }

  function allow(indexUuid: string, probing: Probing | undefined): void {
    store.set(indexUuid, probing);
    allowed = store.byIndexUuid();
    censuses.clear();
  }

  return { choose, allow };
}
