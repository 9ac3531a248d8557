/** Products as an admin sees them. These routes read the cluster with the sidecar's credentials. */
import { z } from "@hono/zod-openapi";
import { explained } from "../cluster/client.ts";
import { failureGroup, groupFailures } from "../images/failure-groups.ts";
import type { Background } from "../indexing/background/background.ts";
import { cardsOf, productCards } from "../profiles/product-cards.ts";
import { profileName } from "../profiles/profile.ts";
import { ROOT } from "../profiles/stored-shape.ts";
import { changesNothing, createRoutes, json, page, type Routes } from "./routing.ts";

const MAX_IDS = 250;
const MAX_ERRORS = 1_000;
const FAILED = { term: { [`${ROOT}.state`]: "failed" } };

const params = z.object({ name: profileName });
const wanted = page
  .extend({
    size: page.shape.size.unwrap().default(MAX_IDS),
    ids: z.array(z.string()).min(1).max(MAX_IDS).optional(),
    errors: z.array(z.string()).min(1).max(MAX_ERRORS).optional().describe("Of a failure group."),
  })
  .refine(({ ids, errors }) => !ids !== !errors, "give either [ids] or [errors]");

const failures = z.object({
  total: z.int(),
  products: z
    .int()
    .describe(`All that failed. The groups hold the ${MAX_ERRORS} commonest errors.`),
  groups: z.array(failureGroup),
});
export type Failures = z.infer<typeof failures>;

interface Aggregations {
  failed: { doc_count: number; errors: { buckets: { key: string; doc_count: number }[] } };
}

export function productRoutes({ client, registry, profiles }: Background): Routes {
  const routes = createRoutes();

  routes.openapi(
    {
      method: "post",
      path: "/{name}/products",
      summary: "The images and titles of products, by their ids or by why they failed",
      middleware: [changesNothing],
      request: { params, body: json(wanted, "Which") },
      responses: { 200: json(productCards, "Those that still exist") },
    },
    async ({ req, json: reply }) => {
      const { index, ids, errors, ...paging } = req.valid("json");
      const layout = registry.existing(req.valid("param").name);
      const filter = ids
        ? { ids: { values: ids } }
        : [FAILED, { terms: { [`${ROOT}.error`]: errors } }];
      const search = { query: { bool: { filter } }, ...paging };
      return reply(await cardsOf(client, await profiles.indicesForJob(layout, index), search), 200);
    },
  );

  routes.openapi(
    {
      method: "get",
      path: "/{name}/failures",
      summary: "Count the failed products by cause and host",
      request: { params, query: page.omit({ index: true }) },
      responses: { 200: json(failures, "Largest first") },
    },
    async ({ req, json: reply }) => {
      const { from, size } = req.valid("query");
      const indices = await profiles.indicesOf(registry.existing(req.valid("param").name));
      if (indices.length === 0) return reply({ total: 0, products: 0, groups: [] }, 200);
      const errors = { terms: { field: `${ROOT}.error`, size: MAX_ERRORS } };
      const { aggregations } = await client
        .search<unknown, Aggregations>({
          index: indices.map(({ name }) => name),
          size: 0,
          query: FAILED,
          aggs: { failed: { filter: { match_all: {} }, aggs: { errors } } },
        })
        .catch(explained("count the failed products"));
      const { doc_count: products, errors: found } = (aggregations as Aggregations).failed;
      const groups = groupFailures(
        found.buckets.map(({ key, doc_count }) => ({ error: key, count: doc_count })),
      );
      return reply(
        { total: groups.length, products, groups: groups.slice(from, from + size) },
        200,
      );
    },
  );

  return routes;
}
