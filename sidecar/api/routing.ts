import type { HttpBindings } from "@hono/node-server";
import { OpenAPIHono, type z } from "@hono/zod-openapi";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { invalidRequest, LookalikeError } from "../errors.ts";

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

export const limitBody = (maxSize: number): MiddlewareHandler =>
  bodyLimit({
    maxSize,
    onError: () => {
      throw new LookalikeError("body_too_large", `the request body is over ${maxSize} bytes`);
    },
  });
