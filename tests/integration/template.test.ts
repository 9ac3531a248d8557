import { describe, expect, it } from "vitest";
import { catalogue, clusteredProfile, judged, vectorNear } from "./support/clusters.ts";
import { MAIN_VERSIONS } from "./support/engines.ts";
import { ok } from "./support/http.ts";
import { useShop } from "./support/shop.ts";
import { load } from "./support/vectors.ts";

describe.each(MAIN_VERSIONS)("the sorted template on %s", (version) => {
  const shop = useShop(version, { LOOKALIKE_WATCH_SECONDS: "0" });
  const products = catalogue(400);

  it("makes an index that keeps each cell's products together, and finds them", async () => {
    await shop.profile("celled", { ...clusteredProfile, indices: ["celled-*"] });
    await load(shop.call, "celled-1", products);
    const job = { profile: "celled", seed: 1 };
    const { result } = await shop.runJob({ ...job, type: "train_codebook", m: 1, k: 8 });
    await shop.runJob({ ...job, type: "write_codebook", codebook: result.codebook.id });

    const { body } = await ok(shop.admin("GET", "/_lookalike/profiles/celled/template"));
    await ok(shop.call("PUT", "/_component_template/celled", body));
    const template = { index_patterns: ["celled-2"], composed_of: ["celled"], priority: 500 };
    await ok(shop.call("PUT", "/_index_template/celled", template));
    await load(shop.call, "celled-2", products);
    await ok(shop.direct("POST", "/celled-2/_forcemerge?max_num_segments=1"));
    await ok(shop.direct("POST", "/celled-2/_refresh"));

    const all = { size: products.length, sort: "_doc", docvalue_fields: ["lookalike.*.tokens"] };
    const { hits } = (await ok(shop.direct("POST", "/celled-2/_search", all))).body.hits;
    const cells = hits.map(({ fields }) => Object.values(fields)[0][0]);
    expect(new Set(cells).size).toBe(8);
    expect(cells).toEqual(cells.toSorted((a, b) => a - b));
    expect(await shop.count("celled-2", "lookalike.state:ready")).toBe(products.length);
    const found = await judged(shop, "celled-2", products, { vector: vectorNear(0) });
    expect(found.precision).toBe(1);
  });
});
