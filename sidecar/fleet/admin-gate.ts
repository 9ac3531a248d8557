/** The primary's admin changes: refused unless they can be published, and answered once followers have them. */
import { setTimeout } from "node:timers/promises";
import type { MiddlewareHandler } from "hono";
import { every } from "hono/combine";
import { messageOf } from "../errors.ts";
import { warningHeader } from "../proxy/headers.ts";
import type { Membership } from "./membership.ts";
import type { Role } from "./role.ts";
import { DEAD_MS } from "./roster.ts";

/** Long enough for a sidecar that has just died to be known as dead. */
export const PATIENCE_MS = DEAD_MS + 5_000;

export function publishingChanges(
  adminOnly: MiddlewareHandler,
  membership: Membership,
  role: Role,
): MiddlewareHandler {
  async function inStep(): Promise<void> {
    const ends = performance.now() + PATIENCE_MS;
    while (membership.trouble() && !role.unfit() && performance.now() < ends) await setTimeout(250);
    // It also brings what followers have just learnt, which a job may need.
    await membership.sync();
  }

  const publishing: MiddlewareHandler = async (context, next) => {
    if (["GET", "HEAD"].includes(context.req.method)) return next();
    await inStep();
    await next();
    // An upload is in no snapshot.
    const isUpload = context.req.path.startsWith("/_lookalike/images");
    if (!context.res.ok || context.get("change") === null || isUpload) return;
    await membership.agree("snapshot", PATIENCE_MS).catch((error) => {
      const [name = "", value] = warningHeader(messageOf(error));
      context.header(name, value);
    });
  };
  return every(adminOnly, publishing);
}
