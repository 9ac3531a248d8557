import { expect } from "vitest";
import { VERSIONS } from "../integration/support/engines.ts";
import { ok } from "../integration/support/http.ts";
import { eventually, useShop } from "../integration/support/shop.ts";

/** A shop whose repair runs often, with what these suites ask of it. */
export function useRepairingShop() {
  const shop = useShop(VERSIONS[0], { LOOKALIKE_REPAIR_SECONDS: "0.3" });
  const put = (path, body) => ok(shop.call("PUT", path, body));
  const post = (path, body) => ok(shop.call("POST", path, body));
  const own = async (index, id) => {
    await shop.direct("POST", `/${index}/_refresh`);
    const { body } = await shop.direct("POST", `/${index}/_search`, {
      query: { ids: { values: [id] } },
    });
    const { lookalike: _, ...fields } = body.hits.hits[0]._source;
    return fields;
  };
  return {
    shop,
    put,
    post,
    /** Waits until the product is found by garment `n` alone, and checks the shop's own fields. */
    async shows(index, id, n, fields) {
      await eventually(async () => `${await shop.picturedAs(index, id)}` === `${n}`);
      expect(await own(index, id)).toEqual(fields);
    },
    async backfill(profile) {
      const job = await shop.runJob({ type: "backfill", profile, versioning: "internal" });
      expect(job).toMatchObject({ state: "done" });
      return job.result;
    },
  };
}
