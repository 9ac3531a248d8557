import { z } from "@hono/zod-openapi";
import { colorName } from "../color/names.ts";
import type { Registry } from "../profiles/registry.ts";
import type { Tagging } from "../tagging/tagging.ts";
import {
  acknowledged,
  createRoutes,
  json,
  profileParams as params,
  type Routes,
} from "./routing.ts";

const productId = z.string().min(1).describe("The document's `_id`.");
const inIndex = z.object({
  index: z.string().min(1).optional().describe("Where different products share the id."),
});
/** A URL's path cannot hold the ids `.` and `..`, so the query string may give it instead. */
const PRODUCT_PATHS = {
  "/{name}/color/corrections/{id}": { params: params.extend({ id: productId }), query: inIndex },
  "/{name}/color/corrections": { params, query: inIndex.extend({ id: productId }) },
};
/** Either of those gives all of this. */
type Product = { name: string; id: string; index?: string };
const outcome = json(
  acknowledged.extend({ warnings: z.array(z.string()) }),
  "Searches show the new tag",
);
const correction = z.object({
  id: z.string(),
  index: z.string(),
  color: z.string().nullable(),
  created_at: z.iso.datetime(),
});

export function colorCorrectionRoutes(
  registry: Registry,
  { corrections, models }: Tagging,
): Routes {
  const routes = createRoutes();

  routes.openapi(
    {
      method: "get",
      path: "/{name}/color/corrections",
      summary: "List the corrected color tags",
      request: { params },
      responses: { 200: json(z.object({ corrections: z.array(correction) }), "Newest first") },
    },
    (context) => {
      const all = corrections.list(registry.existing(context.req.valid("param").name).profile.name);
      const views = all.map(({ id, index, color, createdAt }) => ({
        id,
        index,
        color,
        created_at: createdAt.toISOString(),
      }));
      return context.json({ corrections: views }, 200);
    },
  );

  for (const [path, product] of Object.entries(PRODUCT_PATHS)) {
    routes.openapi(
      {
        method: "put",
        path,
        summary: "Set one product's color tag for good",
        request: {
          ...product,
          body: json(z.strictObject({ color: colorName.nullable() }), "Null for no tag"),
        },
        responses: { 200: outcome },
      },
      async (context) => {
        const { name, ...address } = {
          ...context.req.valid("param"),
          ...context.req.valid("query"),
        } as Product;
        const { color } = context.req.valid("json");
        const layout = registry.existing(name);
        const warnings = await corrections.set(layout, address, color);
        if (color && !models.inUse(layout).model.names.includes(color)) {
          warnings.push(`[${color}] is not one of the color model's names, so facets gain a value`);
        }
        return context.json({ acknowledged: true as const, warnings }, 200);
      },
    );

    routes.openapi(
      {
        method: "delete",
        path,
        summary: "Leave a product's color tag to the model again",
        request: product,
        responses: { 200: outcome },
      },
      async (context) => {
        const { name, ...address } = {
          ...context.req.valid("param"),
          ...context.req.valid("query"),
        } as Product;
        const warnings = await corrections.withdraw(registry.existing(name), address);
        return context.json({ acknowledged: true as const, warnings }, 200);
      },
    );
  }
  return routes;
}
