import { ok } from "./http.ts";

export const isOpenSearch = (version) => version.startsWith("opensearch");

/** Returns its id. */
export async function openPointInTime(call, version, index) {
  const route = isOpenSearch(version) ? "_search/point_in_time" : "_pit";
  const { body } = await ok(call("POST", `/${index}/${route}?keep_alive=1m`));
  return body.id ?? body.pit_id;
}

/** The mapping of a shop's own vector. conda-forge's OpenSearch has no k-NN plugin. */
export const vectorMapping = (version, dims) =>
  isOpenSearch(version) ? { type: "float" } : { type: "dense_vector", dims, similarity: "l2_norm" };
