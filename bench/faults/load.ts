import { randomUUID } from "node:crypto";
import type { Call } from "./http.ts";

/** Of each kind. Beyond it the application waits, as one with a pool of connections does. */
const IN_FLIGHT = 32;

export interface Load {
  /** Sends nothing new until the returned function is called. */
  pause(): () => void;
  /** Resolves when every request has ended. */
  stop(): Promise<void>;
}

/** Sends each kind of request by the clock, whatever becomes of the last, each as a new caller. */
export function startLoad(
  call: Call,
  kinds: [perSecond: number, send: (call: Call) => Promise<void>][],
): Load {
  let paused = false;
  const asNewCaller: Call = (method, path, body, extras) =>
    call(method, path, body, { ...extras, headers: { authorization: `ApiKey ${randomUUID()}` } });
  const streams = kinds.map(([perSecond, send]) => {
    const inFlight = new Set<Promise<void>>();
    const timer = setInterval(() => {
      if (paused || inFlight.size >= IN_FLIGHT) return;
      const sent = send(asNewCaller).finally(() => inFlight.delete(sent));
      inFlight.add(sent);
    }, 1000 / perSecond);
    return { inFlight, timer };
  });
  return {
    pause() {
      paused = true;
      return () => {
        paused = false;
      };
    },
    async stop() {
      for (const { timer } of streams) clearInterval(timer);
      await Promise.all(streams.flatMap(({ inFlight }) => [...inFlight]));
    },
  };
}
