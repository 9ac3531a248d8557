import { describe, expect, it } from "vitest";
import { defaultModel } from "../../sidecar/embedding/default-model.ts";
import { floatsText } from "../../sidecar/floats-text.ts";
import { STATUS_FIELDS } from "../../sidecar/profiles/status-fields.ts";
import { mappingOf, slotField } from "../../sidecar/profiles/stored-shape.ts";
import { VERSIONS } from "./support/engines.ts";
import { ok } from "./support/http.ts";
import { isOpenSearch } from "./support/opensearch.ts";
import { useShop } from "./support/shop.ts";

/** Elastic's test builds have no Painless, so tests/opensearch has the scoring. */
describe.each(VERSIONS.filter((version) => !isOpenSearch(version)))(
  "an index of the script dialect on %s",
  (version) => {
    const shop = useShop(version);

    it("keeps its dialect in new slots, background writes and searches", async () => {
      const lookalike = mappingOf(defaultModel, ["image_0"], "script");
      Object.assign(lookalike.properties, STATUS_FIELDS);
      await ok(shop.direct("PUT", "/upgraded", { mappings: { properties: { lookalike } } }));
      await shop.profile("upgraded", { images: ["image"] });
      const product = { image: [shop.images.url(0), shop.images.url(1)] };
      await ok(shop.call("PUT", "/upgraded/_doc/live", product));
      await ok(shop.direct("PUT", "/upgraded/_doc/old", product));
      const job = await shop.runJob({ type: "backfill", profile: "upgraded" });
      expect(job.result).toMatchObject({ written: 1, ready: 2 });

      expect((await shop.direct("GET", "/upgraded/_mapping")).text).not.toContain("dense_vector");
      const field = slotField(defaultModel, "image_1", "vector_bytes");
      const { body } = await shop.direct("POST", "/upgraded/_search", { docvalue_fields: [field] });
      expect(body.hits.hits).toHaveLength(2);
      for (const { _source, fields } of body.hits.hits) {
        const { vector } = _source.lookalike.private_v1[defaultModel.id].image_1;
        expect(floatsText.decode(fields[field][0])).toEqual(new Float32Array(vector));
      }
      const audit = await shop.runJob({ type: "find_duplicates", profile: "upgraded" });
      expect(audit.state).toBe("done");
      const search = await shop.call("POST", "/upgraded/_search", {
        query: { lookalike: { id: "old" } },
      });
      expect(search.text).toContain("script_lang not supported [painless]");
    });

    it.runIf(version.localeCompare("8.18", "en", { numeric: true }) >= 0)(
      "takes the knn half of a search over both dialects, and matches nothing with it",
      async () => {
        const field = slotField(defaultModel, "image_0", "vector");
        const query_vector = Array.from({ length: defaultModel.dims }, (_, at) => Number(at === 0));
        const knn = { field, query_vector, k: 5, rescore_vector: { oversample: 2 } };
        const { body } = await ok(shop.direct("POST", "/upgraded/_search", { query: { knn } }));
        expect([body.hits.total.value, body._shards.failed]).toEqual([0, 0]);
      },
    );
  },
);
