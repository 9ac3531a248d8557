import { z } from "@hono/zod-openapi";
import type { MiddlewareHandler } from "hono";
import { formatOf } from "../images/formats.ts";
import type { Uploads } from "../images/uploads.ts";
import { createRoutes, json, limitBody, type Routes } from "./routing.ts";

export function imageRoutes(
  uploads: Uploads,
  maxBytes: number,
  adminOnly: MiddlewareHandler,
): Routes {
  const routes = createRoutes();

  routes.openapi(
    {
      method: "post",
      path: "/",
      summary: "Store an image that has no URL. The body is the file",
      middleware: [adminOnly, limitBody(maxBytes, "LOOKALIKE_MAX_IMAGE_MB")],
      responses: { 200: json(z.object({ url: z.string() }), "What to put in an image field") },
    },
    async (context) => {
      const bytes = Buffer.from(await context.req.arrayBuffer());
      // Throws for anything else, so that a catalogue cannot have other local files published.
      formatOf(bytes);
      return context.json({ url: await uploads.add(bytes) }, 200);
    },
  );

  routes.openapi(
    {
      method: "get",
      path: "/{name}",
      summary: "A stored image. Its name, a hash of its content, is the only key to it",
      security: [],
      request: { params: z.object({ name: z.string() }) },
      responses: { 200: { description: "The file" } },
    },
    async (context) => {
      const bytes = await uploads.read(context.req.valid("param").name);
      return context.body(new Uint8Array(bytes), 200, {
        "Content-Type": `image/${formatOf(bytes).name.toLowerCase()}`,
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "private, max-age=31536000, immutable",
      });
    },
  );

  return routes;
}
