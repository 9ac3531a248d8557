/** What it takes to show products to an admin. */
import type { Client, estypes } from "@elastic/elasticsearch";
import { z } from "zod";
import type { CoveredIndex } from "./coverage.ts";

export const productCards = z.object({
  total: z.int(),
  products: z.array(
    z.object({
      index: z.string(),
      id: z.string(),
      source: z.record(z.string(), z.any()).describe("The profile's image fields and title."),
    }),
  ),
});
export type ProductCards = z.infer<typeof productCards>;

export async function cardsOf(
  client: Client,
  indices: CoveredIndex[],
  search: { query: object; from?: number; size: number },
): Promise<ProductCards> {
  const { images = [], fields } = indices[0]?.layout.profile ?? {};
  const shown = [...images, ...(fields?.title ? [fields.title] : [])];
  const { hits } = await client.search<Record<string, unknown>>({
    ...(search as estypes.SearchRequest),
    index: indices.map(({ name }) => name),
    sort: ["_doc"],
    track_total_hits: true,
    _source: shown.length > 0 && shown,
  });
  return {
    total: (hits.total as estypes.SearchTotalHits).value,
    products: hits.hits.map(({ _index, _id, _source = {} }) => ({
      index: _index,
      id: `${_id}`,
      source: _source,
    })),
  };
}
