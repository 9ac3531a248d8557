import { setImmediate } from "node:timers/promises";
import type { CoveredIndex } from "../profiles/coverage.ts";
import type { Codebook } from "../tokens/codebook.ts";
import { isQuicklyCounted } from "./census.ts";
import type { Censuses, Narrowing } from "./censuses.ts";
import {
  AUDITED_K,
  type Census,
  changeSince,
  exactPlan,
  fitsOneQuery,
  type Plan,
  type ProvenProbing,
  probingPlan,
  scanPlan,
} from "./plans.ts";
import type { ProvenPlans } from "./proven-plans.ts";
import type { Target } from "./targets.ts";

const MAX_CHANGE_TO_BORROW = 0.2;

interface Wish {
  vector: Float32Array;
  k: number;
  narrowing?: Narrowing;
  /** What narrows a search with no filter, should its caller not see every document. */
  caller?: Narrowing;
  /** Pages of a point in time must agree, whatever is counted or tuned between them. */
  pinned?: boolean;
}

export interface InForce {
  probing: ProvenProbing;
  census: Census;
}

export interface Planner {
  choose(target: Pick<Target, "indices" | "space">, wish: Wish): Promise<Plan>;
  /** How the index is probed with this codebook, if it may be. */
  inForce(index: CoveredIndex, codebook: Codebook | undefined): Promise<InForce | undefined>;
}

export function createPlanner(proven: ProvenPlans, censuses: Censuses): Planner {
  function allowed(index: CoveredIndex, codebook: Codebook): ProvenProbing | undefined {
    const probing = proven.of(index).probings.find((each) => each.codebook === codebook.id);
    const holds = probing && probing.precision >= index.layout.profile.precision_target;
    return holds && fitsOneQuery(codebook, index.slots) ? probing : undefined;
  }

  const inForce: Planner["inForce"] = async (index, codebook) => {
    const probing = codebook && allowed(index, codebook);
    const census = probing && (await censuses.whole(index, codebook));
    if (!probing || !census) return undefined;
    const foreign = probing.lent && changeSince(probing, census) > MAX_CHANGE_TO_BORROW;
    return foreign ? undefined : { probing, census };
  };

  async function probe(
    index: CoveredIndex,
    codebook: Codebook,
    { vector, caller, ...wish }: Wish,
  ): Promise<Plan | undefined> {
    const probing = allowed(index, codebook);
    if (!probing) return undefined;
    const narrowing =
      wish.narrowing ?? (caller && !(await censuses.seesAll(index, caller)) ? caller : undefined);
    const target = index.layout.profile.precision_target;
    if (narrowing && (probing.filteredPrecision ?? 0) < target) return undefined;
    const quick = isQuicklyCounted(codebook, probing.images);
    // A scan is quicker than waiting for a long count.
    const counting = inForce(index, codebook);
    const whole = await (quick ? counting : Promise.race([counting, setImmediate(undefined)]));
    const census =
      whole && narrowing
        ? await censuses.narrowed(index, codebook, narrowing, vector)
        : whole?.census;
    return census && probingPlan(probing, codebook, census, vector);
  }

  const choose: Planner["choose"] = async ({ indices, space: { codebook } }, wish) => {
    const [index, ...others] = indices;
    // A plan speaks for one index, and for as many neighbours as were measured.
    const measured = index && others.length === 0 && wish.k <= AUDITED_K && !wish.pinned;
    const probed = measured && codebook && (await probe(index, codebook, wish));
    if (probed && probed.name === "probe") return probed;
    return indices.some((each) => proven.of(each).exact) ? exactPlan : probed || scanPlan(wish.k);
  };

  return { choose, inForce };
}
