import { unescape as percentDecode } from "node:querystring";
import type { Context, MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import type { ChangeLog } from "../changes/change-log.ts";
import type { Env } from "./routing.ts";

const MAX_NAME = 100;

type Describe = (params: Record<string, string>, context: Context) => string | Promise<string>;

const idInReply = async ({ res }: Context): Promise<unknown> =>
  ((await res.clone().json()) as { id: unknown }).id;

/** For the routes under a profile that do not set `change` themselves, without a final `/:id`. */
const SENTENCES: Record<string, Describe> = {
  "DELETE ": () => "Deleted the profile",
  "DELETE /versioning": () => "Forgot how the application versions its writes",
  "POST /codebooks": async (_, context) => `Imported codebook ${await idInReply(context)}`,
  "POST /codebooks/rollback": async (_, context) =>
    `Rolled back to codebook ${await idInReply(context)}`,
  "DELETE /codebooks": ({ id }) => `Deleted codebook ${id}`,
  "POST /color/models/:id/activate": ({ id }) => `Activated the color model ${id}`,
  "DELETE /color/models": ({ id }) => `Deleted the color model ${id}`,
  "PUT /color/corrections": async ({ id }, { req }) =>
    `Set the color of product ${id} to ${(await req.json()).color ?? "none"}`,
  "DELETE /color/corrections": ({ id }) => `Withdrew the color correction of product ${id}`,
  "PUT /placeholders/:placeholder": ({ placeholder }) => `Marked the placeholder ${placeholder}`,
  "DELETE /placeholders/:placeholder": ({ placeholder }) =>
    `Unmarked the placeholder ${placeholder}`,
};

/** Whatever the client says it is: there is one admin token for all. */
export function userOf({ req }: Pick<Context, "req">): string | null {
  const name = percentDecode(req.header("lookalike-user") ?? "").replace(/[\p{Cc}\s]+/gu, " ");
  return name.trim().slice(0, MAX_NAME).toWellFormed() || null;
}

async function changeIn(context: Context<Env>): Promise<{ profile?: string; summary: string }> {
  const { method, path } = context.req;
  const params: Record<string, string> = { ...context.req.query(), ...context.req.param() };
  const route = routePath(context).replace(/^\/_lookalike\/profiles\/:name|\/:id$/g, "");
  const summary = await SENTENCES[`${method} ${route}`]?.(params, context);
  return { profile: context.req.param("name"), summary: summary ?? `${method} ${path}` };
}

/** Logs each request that succeeds, but for GETs and the routes that say they changed nothing. */
export const recordChanges =
  (log: ChangeLog): MiddlewareHandler<Env> =>
  async (context, next) => {
    if (["GET", "HEAD"].includes(context.req.method)) return next();
    // Read first, as a socket that has closed has none.
    const address = context.env.incoming.socket.remoteAddress?.replace(/^::ffff:/, "") ?? "";
    await next();
    if (!context.res.ok || context.var.change === null) return;
    const { profile = null, summary } = context.var.change ?? (await changeIn(context));
    log.record({ user: userOf(context), address, profile, summary });
  };
