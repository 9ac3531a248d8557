import type { HttpBindings } from "@hono/node-server";
import { OpenAPIHono, z } from "@hono/zod-openapi";
import type { MiddlewareHandler } from "hono";
import { invalidRequest } from "../errors.ts";
import { readAll } from "../proxy/bodies.ts";

export type Routes = OpenAPIHono<{ Bindings: HttpBindings }>;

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

export const acknowledged = z.object({ acknowledged: z.literal(true) });

/** Reads the body for the adapter, since Hono's own limit needs the global `Request` replaced. */
export const limitBody =
  (maxBytes: number, setting?: string): MiddlewareHandler<{ Bindings: HttpBindings }> =>
  async ({ env: { incoming } }, next) => {
    Object.assign(incoming, { rawBody: await readAll(incoming, maxBytes, setting) });
    await next();
  };
