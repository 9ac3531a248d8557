import { expect, it } from "vitest";
import { VERSIONS } from "../integration/support/engines.ts";
import { idsOf, ok } from "../integration/support/http.ts";
import { useShop } from "../integration/support/shop.ts";

const STATE = "cleared-state";
const shop = useShop(VERSIONS[0], {
  LOOKALIKE_ROLE: "primary",
  LOOKALIKE_STATE_INDEX: STATE,
  LOOKALIKE_SEAL_KEY: "k".repeat(32),
});

// Here because Elastic's build for tests has no `_delete_by_query`.
it("clears old snapshots away, and leaves all that a new follower needs", async () => {
  const partsAfter = async (names) => {
    for (const name of names) {
      // Parts that are not yet searchable stay until a later snapshot.
      await ok(shop.direct("POST", `/${STATE}/_refresh`));
      await shop.profile(name, { vector: { field: "own", dims: 2 } });
    }
    return shop.count(STATE, "kind:part");
  };
  const early = await partsAfter(["cleared-a", "cleared-b", "cleared-c"]);
  const late = await partsAfter(["d", "e", "f", "g", "h", "i"].map((each) => `cleared-${each}`));
  expect(early).toBeGreaterThan(0);
  expect(late).toBe(early);
  expect(shop.logged.join("")).not.toContain("not cleared away");

  await shop.start({ LOOKALIKE_ROLE: "follower", LOOKALIKE_PRIMARY_URL: shop.sidecar.url });
  await ok(shop.call("PUT", "/cleared-i/_doc/1?refresh", { own: [1, 0] }));
  const query = { lookalike: { vector: [1, 0] } };
  expect(idsOf(await ok(shop.call("POST", "/cleared-i/_search", { query })))).toEqual(["1"]);
});
