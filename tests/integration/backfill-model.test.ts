// A backfill races an application that writes past the sidecar and through it. A model of what the
// application was told it stored must match the index at the end.
import { describe, expect, it } from "vitest";
import { floatsText } from "../../sidecar/floats-text.ts";
import { MAIN_VERSIONS } from "./support/engines.ts";
import { ndjson, ok } from "./support/http.ts";
import { vectorMapping } from "./support/opensearch.ts";
import { eventually, useShop } from "./support/shop.ts";
import { cosine, randomVectors } from "./support/vectors.ts";

const PRODUCTS = 600;
const WRITERS = 4;

describe.each(MAIN_VERSIONS)("a backfill beside a busy application on %s", (version) => {
  const shop = useShop(version, {
    LOOKALIKE_REPAIR_SECONDS: "0.3",
    LOOKALIKE_WRITE_WAIT_SECONDS: "0",
  });

  it.each([
    ["internal", "images"],
    ["external", "images"],
    ["external", "vector"],
  ])(
    "loses, undoes, revives and duplicates nothing: %s versions, %s",
    async (versioning, from) => {
      const index = `busy-${versioning}-${from}`;
      const random = randomVectors(17);
      const pick = (count) => Math.floor(random.next() * count);
      const pictures = () => Array.from({ length: pick(3) }, () => shop.images.url(pick(8), index));
      // Quarters survive float32, which is how 9.2 keeps a vector. Under cosine it would scale them too.
      const ownVector = () => [1 + pick(40) / 4, pick(40) / 4, pick(40) / 4];
      const model = Array.from({ length: PRODUCTS }, (_, at) => ({
        id: `${at}`,
        routing: `shop${at % 7}`,
        version: 1,
        source: { images: pictures(), own: ownVector(), price: 0 },
      }));
      const address = ({ id: _id, routing, version }) => ({
        _id,
        routing,
        ...(versioning === "external" && { version, version_type: "external" }),
      });
      const mappings = {
        _routing: { required: true },
        properties: { own: vectorMapping(version, 3) },
      };
      await ok(shop.direct("PUT", `/${index}`, { settings: { number_of_shards: 3 }, mappings }));
      await ok(
        shop.direct(
          "POST",
          `/${index}/_bulk`,
          ndjson(...model.flatMap((each) => [{ index: address(each) }, each.source])),
        ),
      );
      await shop.profile(
        index,
        from === "images" ? { images: ["images"] } : { vector: { field: "own", dims: 3 } },
      );

      /** Returns the bulk lines of one random write, and applies it to the model. */
      function change(product) {
        product.version++;
        const roll = random.next();
        if (product.source && roll < 0.2) {
          product.source = undefined;
          return [{ delete: address(product) }];
        }
        const doc = {
          price: product.version,
          ...(roll > 0.6 && { images: pictures(), own: ownVector() }),
        };
        const updates = product.source && versioning === "internal" && pick(2) === 0;
        product.source = { images: pictures(), own: ownVector(), ...product.source, ...doc };
        if (updates) return [{ update: { ...address(product), retry_on_conflict: 5 } }, { doc }];
        return [{ index: address(product) }, product.source];
      }

      const id = await shop.startJob({
        type: "backfill",
        profile: index,
        versioning,
        max_per_second: 150,
      });
      let writes = 0;
      const writing = Array.from({ length: WRITERS }, async (_, writer) => {
        const own = model.filter((_, at) => at % WRITERS === writer);
        for (let round = 0; round < 5000 && !(await shop.job(id)).finished_at; round++) {
          const lines = Array.from({ length: 5 }, () => change(own[pick(own.length)])).flat();
          // `ok` fails on any item's error, such as a version that the sidecar took.
          await ok(
            (pick(2) === 0 ? shop.call : shop.direct)("POST", `/${index}/_bulk`, ndjson(...lines)),
          );
          writes += 5;
        }
      });
      await Promise.all(writing);
      const job = await shop.finished(id);
      expect(job).toMatchObject({ state: "done", error: null });
      expect(job.result.written).toBeGreaterThan(20);
      expect(writes).toBeGreaterThan(200);

      const alive = model.filter(({ source }) => source);
      const vectorOf = new Map();
      for (const url of from === "images"
        ? new Set(alive.flatMap(({ source }) => source.images))
        : []) {
        vectorOf.set(
          url,
          (await shop.call("POST", `/${index}/_lookalike/analyze`, { url })).body.vector,
        );
      }
      async function everything() {
        await shop.direct("POST", `/${index}/_refresh`);
        const search = {
          size: 2 * PRODUCTS,
          version: true,
          _source: { includes: ["*"] },
          docvalue_fields: ["lookalike.*.vector*"],
        };
        return (await shop.direct("POST", `/${index}/_search`, search)).body.hits.hits.sort(
          (a, b) => a._id - b._id,
        );
      }
      function isEnriched({ _source: { images, own, lookalike }, fields = {} }) {
        const wanted =
          from === "images" ? [...new Set(images)].map((url) => vectorOf.get(url)) : [own];
        const held = Object.keys(fields)
          .sort()
          .map((field) => fields[field][0])
          .map((value) => (typeof value === "string" ? floatsText.decode(value) : value));
        const state = wanted.length > 0 ? "ready" : undefined;
        return (
          (lookalike?.state ?? undefined) === state &&
          held.length === wanted.length &&
          held.every((vector, at) => cosine(vector, wanted[at]) > 0.99999)
        );
      }
      await eventually(async () => (await everything()).every(isEnriched));

      const found = (await everything()).map(
        ({ _id, _routing, _version, _source: { lookalike, ...source } }) => ({
          id: _id,
          routing: _routing,
          version: versioning === "external" ? _version : expect.any(Number),
          source,
        }),
      );
      expect(alive).toEqual(found);
    },
    180_000,
  );
});
