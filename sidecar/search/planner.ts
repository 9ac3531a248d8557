import type { Logger } from "pino";
import type { CoveredIndex } from "../profiles/coverage.ts";
import type { Post } from "../proxy/caller.ts";
import { createRecentCache } from "../recent-cache.ts";
import type { PlanStore } from "../store/plans.ts";
import { takeCensus } from "./census.ts";
import {
  AUDITED_K,
  exactPlan,
  type Plan,
  type Probing,
  probingPlan,
  resemblesAudited,
  scanPlan,
} from "./plans.ts";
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
  allow(index: CoveredIndex, probing: Probing | undefined): void;
}

/** `post` has the sidecar's own rights. It only counts cells, and no caller sees the counts. */
export function createPlanner(store: PlanStore<Probing>, post: Post, log: Logger): Planner {
  let audits = store.list();
  const censuses = createRecentCache<Awaited<ReturnType<typeof takeCensus>> | undefined>((census) =>
    Math.max(CENSUS_LIFE_MS, (census?.tookMs ?? 0) * CENSUS_LIVES_PER_COST),
  );

  async function choose(target: Target, { vector, k, exact, filtered }: Wish): Promise<Plan> {
    if (exact) return exactPlan;
    const [index, ...others] = target.indices;
    const { codebook } = target.space;
    // A rebuilt index has no audit of its own, and may use its profile's latest.
    const audit =
      audits.find(({ indexUuid }) => indexUuid === index?.uuid) ??
      audits.find(({ profile, plan }) => plan && profile === index?.layout.profile.name);
    const probing = audit?.plan;
    // An audit speaks for unfiltered searches of one index. Under a filter the neighbours may lie
    // far from the query's cells, and the filter has already cut the scan short.
    const audited =
      others.length === 0 &&
      !filtered &&
      !target.filtered &&
      k <= AUDITED_K &&
      probing?.codebook === codebook?.id;
    if (!index || !audited || !probing || !codebook) return scanPlan(k);
    if (probing.precision < index.layout.profile.precision_target) return scanPlan(k);

    const census = await censuses.get(index.uuid, () =>
      takeCensus(post, index, codebook).catch((error) => {
        log.warn({ err: error }, `cannot count the cells of [${index.name}], so it is scanned`);
        return undefined;
      }),
    );
    const holds = census && (audit.indexUuid === index.uuid || resemblesAudited(probing, census));
    return holds ? probingPlan(probing, codebook, census, vector) : scanPlan(k);
  }

  function allow(index: CoveredIndex, probing: Probing | undefined): void {
    store.set({ indexUuid: index.uuid, profile: index.layout.profile.name, plan: probing ?? null });
    audits = store.list();
    censuses.clear();
  }

  return { choose, allow };
}
