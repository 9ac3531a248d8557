import pLimit, { type LimitFunction } from "p-limit";

export type HostTurn = <T>(host: number, run: () => Promise<T>) => Promise<T>;

/** A queue for each host, so that a slow one holds up only its own images. */
export function createHostTurns(perHost: number): HostTurn {
  const hosts = new Map<number, { limit: LimitFunction; users: number }>();
  return async (host, run) => {
    const queue = hosts.get(host) ?? { limit: pLimit(perHost), users: 0 };
    hosts.set(host, queue);
    queue.users++;
    try {
      return await queue.limit(run);
    } finally {
      if (--queue.users === 0) hosts.delete(host);
    }
  };
}
