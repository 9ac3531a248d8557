/** Counts the real and the random pairs that each prototype stands for. */
import { placeOfLargest } from "../../learning/dense.ts";
import { type Prototype, squaredDistance } from "../prototypes.ts";

const EXAMPLES = 4;
/** Real pairs avoid a prototype when they are this much rarer than random ones, by this many standard errors. */
const AVOIDED = { lift: 0.7, errors: 2 };

export interface Counted {
  ids: [string, string];
  shares: Float32Array;
  /** A category is from the photo. If it is wrong, the pair is a puzzling example. */
  guessed: boolean;
}

function sortInto(prototypes: Float32Array[], pairs: Counted[]) {
  const cells = prototypes.map((): (Counted & { distance: number })[] => []);
  for (const pair of pairs) {
    const nearness = prototypes.map((prototype) => -squaredDistance(prototype, pair.shares));
    const nearest = placeOfLargest(nearness);
    cells[nearest]?.push({ ...pair, distance: -(nearness[nearest] as number) });
  }
  return cells;
}

/** `real` and `random` are as many. Leaves out the prototypes that do not live up to their kind. */
export function census(
  kind: "compatible" | "incompatible",
  prototypes: Float32Array[],
  pairs: Record<"real" | "random", Counted[]>,
): Prototype[] {
  const cells = {
    real: sortInto(prototypes, pairs.real),
    random: sortInto(prototypes, pairs.random),
  };
  const counted = prototypes.flatMap((shares, at): Prototype[] => {
    const [real = [], random = []] = [cells.real[at], cells.random[at]];
    const rarer = real.length <= AVOIDED.lift * random.length;
    const surely =
      random.length - real.length > AVOIDED.errors * Math.sqrt(random.length + real.length);
    if (kind === "compatible" ? rarer : !(rarer && surely)) return [];
    const shown = new Set<string>();
    const examples = (kind === "compatible" ? real : random)
      .sort((a, b) => Number(a.guessed) - Number(b.guessed) || a.distance - b.distance)
      .map(({ ids }) => ids)
      .filter((ids) => ids.every((id) => !shown.has(id)) && ids.map((id) => shown.add(id)))
      .slice(0, EXAMPLES);
    const total = pairs.real.length;
    return [
      { shares, examples, real: real.length / total, random: Math.max(1, random.length) / total },
    ];
  });
  return counted.sort((a, b) =>
    kind === "compatible"
      ? b.real - b.random - (a.real - a.random)
      : a.real / a.random - b.real / b.random,
  );
}
