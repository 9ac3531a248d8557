import { LookalikeError } from "../errors.ts";

/** Over all the writes in flight. */
const LIMITS = { items: 2_000_000, images: 100_000 };

type Kind = keyof typeof LIMITS;

/** What one write holds, until it has been answered. */
export interface Share {
  /** Whether there was room. */
  take(kind: Kind, count: number): boolean;
  /** Throws where there is none. */
  hold(kind: Kind, count: number): void;
}

export type WithAllowance = <T>(work: (share: Share) => Promise<T>) => Promise<T>;

export function createAllowance(limits = LIMITS): WithAllowance {
  const inFlight = { items: 0, images: 0 };

  return async (work) => {
    const own = { items: 0, images: 0 };
    let isOver = false;

    function take(kind: Kind, count: number): boolean {
      if (isOver || inFlight[kind] + count > limits[kind]) return false;
      own[kind] += count;
      inFlight[kind] += count;
      return true;
    }

    function hold(kind: Kind, count: number): void {
      if (take(kind, count)) return;
      if (kind === "items" && own.items + count > limits.items)
        throw new LookalikeError("body_too_large", `the bulk has over ${limits.items} items`);
      const reason = `the writes in flight hold the most ${kind} that they may (${limits[kind]}): send this one again later`;
      throw new LookalikeError("overloaded", reason);
    }

    try {
      return await work({ take, hold });
    } finally {
      isOver = true;
      for (const kind of Object.keys(own) as Kind[]) inFlight[kind] -= own[kind];
    }
  };
}
