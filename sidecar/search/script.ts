/** The script dialect: how a vector is scored where the cluster has no `knn` that will do. */
import { bytesField } from "../profiles/dialect.ts";

/**
 * Scores as `knn` does with `dot_product`. It never varies, so the cluster compiles it once. Bytes
 * that were damaged past the sidecar score 0, where an error would fail every search.
 */
const SCORER = `
BytesRef stored = doc[params.field].value;
List query = params.vector;
int dims = query.size();
if (stored.length != 4 * dims) return 0;
byte[] bytes = stored.bytes;
int at = stored.offset;
double dot = 0;
for (int i = 0; i < dims; i++) {
  int bits = bytes[at] & 255 | (bytes[at + 1] & 255) << 8 | (bytes[at + 2] & 255) << 16 | bytes[at + 3] << 24;
  dot += Float.intBitsToFloat(bits) * ((Number) query.get(i)).doubleValue();
  at += 4;
}
return dot > -1 && dot < 2 ? (1 + dot) / 2 : 0;`.replace(/\s+/g, " ");

/** What both dialects are asked, in the words of `knn`. */
export interface Scoring {
  field: string;
  query_vector: unknown;
  /** The lowest cosine that matches. */
  similarity?: number;
  filter: unknown[];
}

/** Matches every document that passes the filter, so `k` is the `size` of the search. */
export function scriptScore({ field, query_vector: vector, similarity, filter }: Scoring): object {
  const bytes = bytesField(field);
  return {
    script_score: {
      query: { bool: { filter: [{ exists: { field: bytes } }, ...filter] } },
      script: { source: SCORER, params: { field: bytes, vector } },
      min_score: similarity === undefined ? undefined : Math.max(0, (1 + similarity) / 2),
    },
  };
}
