import { z } from "@hono/zod-openapi";
import type { Registry } from "../profiles/registry.ts";
import type { DuplicateStore } from "../store/duplicates.ts";
import {
  anyFrom,
  createRoutes,
  json,
  page,
  profileParams as params,
  type Routes,
} from "./routing.ts";

const duplicates = z.object({
  total: z.int(),
  groups: z.array(
    z.object({
      index: z.string(),
      products: z.int(),
      members: z.array(z.object({ id: z.string(), slot: z.string() })).describe("The first 1,000."),
    }),
  ),
});
export type Duplicates = z.infer<typeof duplicates>;

export function duplicateRoutes(registry: Registry, groups: DuplicateStore): Routes {
  const routes = createRoutes();

  routes.openapi(
    {
      method: "get",
      path: "/{name}/duplicates",
      summary: "The groups of near-identical images that the latest find_duplicates job found",
      request: { params, query: page.extend({ from: anyFrom }) },
      responses: { 200: json(duplicates, "Largest first") },
    },
    (context) => {
      const { profile } = registry.existing(context.req.valid("param").name);
      return context.json(groups.list(profile.name, context.req.valid("query")), 200);
    },
  );

  return routes;
}
