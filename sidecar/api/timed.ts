import type { MiddlewareHandler } from "hono";
import type { Monitor } from "../metrics/monitor.ts";
import { CLIENT_LEFT, type Kind, Timer } from "../metrics/timer.ts";
import type { Env } from "./routing.ts";

export type TimedEnv = Env & { Variables: { timer: Timer } };

/** Counts a route in the latency metrics, and says in its reply where the time went. */
export const timed =
  (kind: Kind, monitor: Monitor): MiddlewareHandler<TimedEnv> =>
  async (context, next) => {
    const timer = new Timer(kind);
    context.set("timer", timer);
    await next();
    context.header(...timer.header());
    monitor.served(timer, context.env.outgoing.destroyed ? CLIENT_LEFT : context.res.status);
  };
