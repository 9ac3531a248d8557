import fc from "fast-check";
import { expect, it } from "vitest";
import { pagesInOrder } from "../../sidecar/cluster/point-in-time.ts";

const compare = (a, b) => b[0] - a[0] || a[1] - b[1];

it("pages through hits whose sort values tie across shards, each once", async () => {
  const hit = fc.record({
    _id: fc.constantFrom("a", "b", "c", "d", "e", "f"),
    _routing: fc.constantFrom(undefined, "x", "y"),
    sort: fc.tuple(fc.nat(1), fc.nat(3)),
  });
  const hits = fc.uniqueArray(hit, { selector: ({ _id, _routing }) => `${_id} ${_routing}` });
  const sizes = fc.record({ pageSize: fc.integer({ min: 1, max: 5 }), limit: fc.nat(20) });
  const property = fc.asyncProperty(hits, sizes, async (unsorted, { pageSize, limit }) => {
    const all = unsorted.toSorted((a, b) => compare(a.sort, b.sort));
    const search = async ({ search_after: after, size }) =>
      all.filter(({ sort }) => !after || compare(sort, after) > 0).slice(0, size);
    const found = [];
    for await (const page of pagesInOrder(search, { before: ["_score"], pageSize, limit }))
      found.push(...page);
    expect(found).toEqual(all.slice(0, limit));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
