import { LookalikeError } from "../errors.ts";

/** Over all requests in flight. Each item takes a few hundred bytes of heap, however small it is. */
const MAX_ITEMS = 2_000_000;

/** Runs `work`, which passes each item that it keeps through `hold`. That throws past the limit. */
export type WithAllowance = <T>(
  work: (hold: <Item>(item: Item) => Item) => Promise<T>,
) => Promise<T>;

export function createItemAllowance(limit = MAX_ITEMS): WithAllowance {
  let inFlight = 0;
  return async (work) => {
    let own = 0;
    try {
      return await work((item) => {
        if (own >= limit)
          throw new LookalikeError("body_too_large", `the bulk has over ${limit} items`);
        if (inFlight >= limit)
          throw new LookalikeError("overloaded", `${limit} bulk items are in flight already`);
        own++;
        inFlight++;
        return item;
      });
    } finally {
      inFlight -= own;
    }
  };
}
