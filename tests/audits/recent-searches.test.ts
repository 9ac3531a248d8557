import { expect, it } from "vitest";
import { RawJson, toJson } from "../../sidecar/proxy/splice.ts";
import { createRecentSearches } from "../../sidecar/search/recent-searches.ts";

function sampler(audits = {}) {
  const clock = { now: 1e9 };
  const recent = createRecentSearches(() => clock.now);
  const layout = { profile: { name: "shop", audits }, space: { id: "own_1" } };
  const aliases = { sale: { filter: { term: { sale: true } } } };
  const index = { name: "shop_1", names: ["shop_1", "shop", "sale"], aliases, layout };
  const offer = (value, filter?, scope = {}, filtered = false) =>
    recent.offer({ layout, indices: [index], filtered }, scope, {
      vector: Float32Array.of(value),
      filter: { required: filter ? [new RawJson(filter)] : [], excluded: [] },
      leftOut: [],
    });
  return { clock, layout, offer, kept: (names = index.names) => recent.of({ layout, names }) };
}

it("keeps a bounded sample of distinct searches, which a burst cannot replace", () => {
  const { clock, offer, kept } = sampler({ real_searches: 3 });
  const values = () => kept().map(({ vector }) => vector[0]);
  for (const value of [1, 1, 2, 3, 4, 5]) offer(value);
  expect(values()).toEqual([1, 2, 3]);
  clock.now += 60_000;
  for (const value of [6, 7]) offer(value);
  expect(values()).toEqual([2, 3, 6]);
  clock.now += 8 * 86_400_000;
  expect(values()).toEqual([]);
});

it("forgets them all when it is turned off", () => {
  const { layout, offer, kept } = sampler();
  offer(1);
  layout.profile.audits = { real_searches: 0 };
  offer(2);
  layout.profile.audits = {};
  expect(kept()).toEqual([]);
});

it("keeps no filter that would read or run anything with the sidecar's rights", () => {
  const { offer, kept } = sampler();
  offer(1, '{"terms": {"brand": {"\\u0069ndex": "secrets", "id": "1", "path": "brand"}}}');
  offer(2, '{"script": {"script": "true"}}');
  offer(3, `{"term": {"brand": "${"a".repeat(5000)}"}}`);
  offer(4, undefined, { sections: { runtime_mappings: {} } });
  offer(5, undefined, { parameters: { routing: "a" } }, true);
  offer(7, '{"function_score": {"random_score": {}, "min_score": 0.5}}');
  expect(kept()).toEqual([]);
  offer(6, '{"term": {"price": 10.50}}', { index: "sale" }, true);
  expect(toJson(kept()[0].filter)).toMatch(/10\.50.*"sale":true/);
});

it("gives an index the searches that were sent to one of its names", () => {
  const { offer, kept } = sampler();
  offer(1, undefined, { index: "shop" });
  offer(2, undefined, { index: "shop_1" });
  expect(kept(["shop_2", "shop"]).map(({ vector }) => vector[0])).toEqual([1]);
  expect(kept(["books"])).toEqual([]);
});
