/** Which models' vectors the products of a profile hold, whatever the profile says today. */
import type { Client } from "@elastic/elasticsearch";
import { explained } from "../cluster/client.ts";
import { fieldAt } from "../cluster/indices.ts";
import type { Query } from "../indexing/background/scans.ts";
import { anyOf } from "../search/knn.ts";
import type { CoveredIndex } from "./coverage.ts";
import { STATUS } from "./status-fields.ts";
import { eachModel, PRIVATE, ROOT, STYLES } from "./stored-shape.ts";

/** The ids of the spaces that are mapped, and that the profile does not write. */
export function otherSpaces(indices: CoveredIndex[]): string[] {
  const others = indices.flatMap(({ mapping, layout }) => {
    const known = ["waiting", STATUS, STYLES, ...eachModel(layout).map(({ space }) => space.id)];
    const mapped = Object.keys(fieldAt(mapping, `${ROOT}.${PRIVATE}`)?.properties ?? {});
    return mapped.filter((id) => !known.includes(id));
  });
  return [...new Set(others)];
}

export const holdingAny = (spaces: string[]): object =>
  anyOf(spaces.map((id) => ({ exists: { field: `${ROOT}.${PRIVATE}.${id}` } })));

/** Refreshes first, so that a write of a moment ago counts. */
export async function countMatching(
  client: Client,
  indices: CoveredIndex[],
  query: object,
): Promise<number> {
  if (indices.length === 0) return 0;
  const where = { index: indices.map(({ name }) => name), ignore_unavailable: true };
  const counting = client.indices
    .refresh(where)
    .then(() => client.count({ ...where, query: query as Query }));
  return (await counting.catch(explained("count the products with a vector"))).count;
}

export const countHolding = async (
  client: Client,
  indices: CoveredIndex[],
  spaces: string[],
): Promise<number> => (spaces.length > 0 ? countMatching(client, indices, holdingAny(spaces)) : 0);
