import type { MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import { timingSafeEqual } from "hono/utils/buffer";
import { LookalikeError } from "../errors.ts";
import type { Tokens } from "./admin-token.ts";
import type { Env } from "./routing.ts";

/** All that the read-only token opens, to GET. A route that is not listed is closed to it. */
const READABLE = new Set(
  [
    "metrics",
    "latency",
    "session",
    "sidecars",
    "models",
    "jobs",
    "jobs/:id",
    "profiles",
    "profiles/:name",
    "profiles/:name/status",
    "profiles/:name/precision",
    "profiles/:name/color",
    "profiles/:name/models",
    "profiles/:name/audits",
  ].map((path) => `/_lookalike/${path}`),
);

/** Sets the request's `role`. */
export function requireToken({ adminToken, readToken }: Tokens): MiddlewareHandler<Env> {
  return async (context, next) => {
    const given = context.req.header("authorization")?.replace(/^bearer +/i, "") ?? "";
    if (await timingSafeEqual(given, adminToken)) context.set("role", "admin");
    else if (await timingSafeEqual(given, readToken)) context.set("role", "reader");
    else {
      const reason = "this route needs the header Authorization: Bearer <admin token>";
      throw new LookalikeError("unauthorized", reason);
    }
    // By the routes that match and not by the path, or a new `jobs/types` would pass for `jobs/:id`.
    const routes = matchedRoutes(context).filter(({ method }) => method !== "ALL");
    const isReadable =
      routes.length > 0 &&
      routes.every(({ method, path }) => method === "GET" && READABLE.has(path));
    if (isReadable || context.var.role === "admin") return next();
    const reason = `the read-only token shows only figures: ${context.req.method} ${context.req.path} needs the admin token`;
    throw new LookalikeError("forbidden", reason);
  };
}
