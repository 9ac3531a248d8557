import type { HttpBindings } from "@hono/node-server";
import { OpenAPIHono, z } from "@hono/zod-openapi";
import type { MiddlewareHandler } from "hono";
import { invalidRequest } from "../errors.ts";
import { profileName } from "../profiles/profile.ts";
import { readAll } from "../proxy/bodies.ts";

export const ROLES = ["admin", "reader"] as const;
export type Role = (typeof ROLES)[number];

export interface Env {
  Bindings: HttpBindings;
  Variables: {
    role: Role;
    /** What the change log should say of this request. Null for nothing. */
    change?: { profile?: string; summary: string } | null;
  };
}

export type Routes = OpenAPIHono<Env>;

/** Keeps a POST route that only reads out of the change log. */
export const changesNothing: MiddlewareHandler<Env> = (context, next) => {
  context.set("change", null);
  return next();
};

export const createRoutes = (): Routes =>
  new OpenAPIHono({
    strict: false,
    defaultHook: (result) => {
      if (!result.success) throw invalidRequest(result.error);
    },
  });

/** Describes a JSON request or reply, for validation and for the OpenAPI document. */
export const json = <Schema extends z.ZodType>(schema: Schema, description: string) =>
  ({ description, required: true, content: { "application/json": { schema } } }) as const;

export const profileParams = z.object({ name: profileName });

export const acknowledged = z.object({ acknowledged: z.literal(true) });

/** Reads the body for the adapter, since Hono's own limit needs the global `Request` replaced. */
export const limitBody =
  (maxBytes: number, setting?: string): MiddlewareHandler<Env> =>
  async ({ env: { incoming } }, next) => {
    Object.assign(incoming, { rawBody: await readAll(incoming, maxBytes, setting) });
    await next();
  };

/** For a list that SQLite holds, which has no result window. */
export const anyFrom = z.coerce.number().int().min(0).default(0);

/** The query string of a list. The cluster's result window is 10,000. */
export const page = z.object({
  index: z.string().min(1).optional(),
  from: z.coerce.number().int().min(0).max(9_000).default(0),
  size: z.coerce.number().int().min(1).max(1_000).default(24),
});
