import type { IncomingMessage } from "node:http";
import { LookalikeError } from "../errors.ts";

/** Costs about what its connection does, so ordinary searches go on while large bulks are refused. */
const FREE_BYTES = 64 * 1024;
const SHARE = Symbol("share");

type Metered = IncomingMessage & { [SHARE]?: Share };

/** What one request holds of the memory for bodies. */
export interface Share {
  /** Throws `overloaded` when other requests have left no room. */
  take(bytes: number): void;
  /** For good: work that outlives its request takes nothing more. */
  release(): void;
}

/** Makes a request's share, which travels with it to whoever reads its body. */
export function createBodyMemory(maxBytes: number): (request: IncomingMessage) => Share {
  let held = 0;
  return (request: Metered) => {
    let own = 0;
    let isOver = false;
    function giveBack(): void {
      held -= own;
      own = 0;
    }
    function release(): void {
      isOver = true;
      giveBack();
    }
    function take(bytes: number): void {
      if (isOver) return;
      held += bytes;
      own += bytes;
      // Alone it would be refused for ever. The limit on one body bounds it.
      if (held <= maxBytes || own <= FREE_BYTES || own === held) return;
      // At once, or all the bodies that are arriving together would be refused together.
      giveBack();
      const reason = `request bodies of over ${maxBytes} bytes are in flight (LOOKALIKE_MAX_BUFFERED_MB): try again`;
      throw new LookalikeError("overloaded", reason);
    }
    request[SHARE] = { take, release };
    return request[SHARE];
  };
}

/** Absent for a reply of the cluster. */
export const shareOf = (message: Metered): Share | undefined => message[SHARE];
