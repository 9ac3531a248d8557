import { ok } from "./http.ts";

export const isOpenSearch = (version) => version.startsWith("opensearch");

/** Returns its id. */
export async function openPointInTime(call, version, index) {
  const route = isOpenSearch(version) ? "_search/point_in_time" : "_pit";
  const { body } = await ok(call("POST", `/${index}/${route}?keep_alive=1m`));
  return body.id ?? body.pit_id;
}
