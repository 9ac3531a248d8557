/** Brands as an admin sees them. These routes read the cluster with the sidecar's credentials. */

import { z } from "@hono/zod-openapi";
import { brandKey, nearSpellings } from "../brands/names.ts";
import { LookalikeError } from "../errors.ts";
import { seenProducts } from "../recommending/brands/similar.ts";
import { brandFieldsOf } from "../recommending/brands/texts.ts";
import { wholeShelf } from "../recommending/outfits/lesson.ts";
import type { Parts } from "../recommending/parts.ts";
import { createRoutes, json, page, profileParams as params, type Routes } from "./routing.ts";

const MAX_PRODUCTS = 100;

export const brandList = z.object({
  model: z.string(),
  total: z.int(),
  brands: z.array(
    z.object({
      brand: z.string(),
      products: z.int().describe("When the model was trained."),
      spellings: z.array(z.string()),
    }),
  ),
});
export type BrandList = z.infer<typeof brandList>;

export const brandProducts = z.object({
  brand: z.string(),
  products: z.array(z.object({ index: z.string(), id: z.string() })),
});
export type BrandProducts = z.infer<typeof brandProducts>;

export function brandRoutes({ background, trained }: Parts): Routes {
  const { existing } = background.registry;
  const routes = createRoutes();

  routes.openapi(
    {
      method: "get",
      path: "/{name}/brands",
      summary: "The brands of the active model",
      request: {
        params,
        query: page.omit({ index: true }).extend({
          q: z.string().optional().describe("A part of the name, or failing that a near spelling."),
        }),
      },
      responses: { 200: json(brandList, "Largest first") },
    },
    (context) => {
      const { q = "", from, size } = context.req.valid("query");
      const active = trained.serving(existing(context.req.valid("param").name), "brands");
      const { brands: all } = trained.brandModel(active);
      const part = brandKey(q);
      const holding = all.filter(({ key }) => key.includes(part));
      const found = holding.length > 0 ? holding : nearSpellings(q, all);
      const brands = found
        .slice(from, from + size)
        .map(({ name, products, spellings }) => ({ brand: name, products, spellings }));
      return context.json({ model: active.id, total: found.length, brands }, 200);
    },
  );

  routes.openapi(
    {
      method: "get",
      path: "/{name}/brands/products",
      summary: "A few products of one brand",
      request: {
        params,
        query: z.object({
          brand: z.string().min(1),
          index: page.shape.index,
          size: z.coerce.number().int().min(1).max(MAX_PRODUCTS).default(6),
        }),
      },
      responses: { 200: json(brandProducts, "Those that exist now") },
    },
    async (context) => {
      const layout = existing(context.req.valid("param").name);
      const { brand: name, index, size } = context.req.valid("query");
      const brand = trained.brandModel(trained.serving(layout, "brands")).find(name);
      if (!brand) throw new LookalikeError("not_found", `the active model has no brand [${name}]`);
      const { scope } = await wholeShelf(background, layout, { index });
      const [found = []] = await seenProducts(scope, brandFieldsOf(layout.profile), [
        { brand, size: MAX_PRODUCTS },
      ]);
      // Spread out, since neighbours in an index are often the colors of one design.
      const step = Math.max(1, Math.floor(found.length / size));
      const shown = found.filter((_, at) => at % step === 0).slice(0, size);
      const products = shown.map((product) => ({ index: product.index, id: product.id }));
      return context.json({ brand: brand.name, products }, 200);
    },
  );

  return routes;
}
