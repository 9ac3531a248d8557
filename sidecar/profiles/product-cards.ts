/** What it takes to show products to an admin. */

import type { Client, estypes } from "@elastic/elasticsearch";
import { z } from "zod";
import { explained } from "../cluster/client.ts";
import { valuesAt } from "../indexing/field-values.ts";
import { sourcesOf } from "../indexing/sources.ts";
import type { CoveredIndex } from "./coverage.ts";
import { membersOf, textsAt } from "./source-texts.ts";
import { type Layout, ROOT } from "./stored-shape.ts";

const productCard = z.object({
  index: z.string(),
  id: z.string(),
  title: z.string().optional(),
  images: z.array(z.object({ slot: z.string(), url: z.string() })).describe("Main image first."),
  slot: z.string().optional().describe("The image that the list is about, where it is about one."),
  color: z.string().optional(),
  error: z.string().optional(),
});
export type ProductCard = z.infer<typeof productCard>;

export const productCards = z.object({ total: z.int(), products: z.array(productCard) });
export type ProductCards = z.infer<typeof productCards>;

function cardOf(
  layout: Layout,
  { _index, _id, _source = {}, matched_queries: slots }: estypes.SearchHit,
): ProductCard {
  const held = membersOf(_source);
  const textAt = (path: string | undefined): string | undefined => path && textsAt(held, path)[0];
  const fields = layout.fields.map((field) => ({
    ...field,
    values: valuesAt(held, field.path) ?? [],
  }));
  return {
    index: _index,
    id: `${_id}`,
    title: textAt(layout.profile.fields?.title),
    images: sourcesOf(layout, fields).flatMap((source) =>
      "url" in source ? { slot: source.slot, url: source.url } : [],
    ),
    slot: (slots as string[] | undefined)?.[0],
    color: textAt(`${ROOT}.color`),
    error: textAt(`${ROOT}.error`),
  };
}

/** The indices are one profile's, and there is at least one. */
export async function cardsOf(
  client: Client,
  indices: CoveredIndex[],
  search: { query: object; from?: number; size: number },
): Promise<ProductCards> {
  const { layout } = indices[0] as CoveredIndex;
  const { images = [], fields } = layout.profile;
  const { hits } = await client
    .search({
      ...(search as estypes.SearchRequest),
      index: indices.map(({ name }) => name),
      sort: ["_doc"],
      track_total_hits: true,
      _source: [images, fields?.title ?? [], `${ROOT}.color`, `${ROOT}.error`].flat(),
    })
    .catch(explained("read the products"));
  return {
    total: (hits.total as estypes.SearchTotalHits).value,
    products: hits.hits.map((hit) => cardOf(layout, hit)),
  };
}
