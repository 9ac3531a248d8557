import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, it } from "vitest";
import { addedToPartial } from "../../sidecar/indexing/added-field.ts";
import { EditList } from "../../sidecar/indexing/edit-list.ts";
import { createSealer } from "../../sidecar/indexing/seals.ts";
import { createWriteOrder } from "../../sidecar/indexing/write-order.ts";
import { quickJson } from "../../sidecar/profiles/quick-json.ts";
import { roundedVector } from "../../sidecar/tokens/vectors.ts";
import { fuzzing } from "../proxy/fuzzing.ts";

const runs = fuzzing(200);

it("spells what JSON.stringify spells", () => {
  const vector = fc.array(
    fc.oneof(
      fc.integer({ min: -1e6, max: 1e6 }).map((steps) => steps / 1e6),
      fc.double({ min: -1, max: 1, noNaN: true }),
    ),
  );
  const stored = fc.record({
    rounded: vector.map(roundedVector),
    other: fc.oneof(vector, fc.array(fc.double()), fc.jsonValue()),
    absent: fc.constant(undefined),
  });
  fc.assert(
    fc.property(stored, (each) => quickJson(each) === JSON.stringify(each)),
    runs,
  );
});

it("applies the edits of a large body in any order, also across its stretches", async () => {
  const whole = Array.from({ length: 70_000 }, (_, at) => at).join("");
  const place = fc.oneof(
    fc.nat(whole.length),
    fc.constantFrom(0, 131_071, 131_072, 262_144, whole.length),
  );
  const texts = fc.array(fc.string({ unit: fc.constantFrom(..."aé😀") }), {
    minLength: 10,
    maxLength: 10,
  });
  await fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(place, { maxLength: 10 }),
      texts,
      fc.boolean(),
      async (places, text, cuts) => {
        const sorted = places.toSorted((a, b) => a - b);
        const edits = sorted.map((start, at) => ({
          start,
          end: cuts && at % 2 === 0 ? (sorted[at + 1] ?? start) : start,
          text: text[at],
        }));
        const list = new EditList();
        for (const start of places) list.add([edits[sorted.indexOf(start)]]);
        const expected = edits.reduceRight(
          (all, edit) => all.slice(0, edit.start) + edit.text + all.slice(edit.end),
          whole,
        );
        return `${await list.applyTo(Buffer.from(whole))}` === expected;
      },
    ),
    fuzzing(30),
  );
});

it("lets a write go just when the earlier ones to its documents have been answered", async () => {
  const write = fc.uniqueArray(
    fc.nat(30).map((id) => `i/${id}`),
    { maxLength: 8 },
  );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(write, fc.boolean()), { maxLength: 8 }), async (writes) => {
      const order = createWriteOrder();
      const turns = writes.map(([keys]) => order.take(new Set(keys)));
      const open = writes.map(([keys, answered]) => (answered ? [] : keys));
      const expected = writes.map(
        ([keys], at) =>
          !open
            .slice(0, at)
            .flat()
            .some((key) => keys.includes(key)),
      );
      const ready = turns.map(() => false);
      for (const [at, turn] of turns.entries()) {
        turn.ready.then(() => ready.splice(at, 1, true));
        if (writes[at][1]) turn.release();
      }
      await Promise.all(turns.filter((_, at) => expected[at]).map((turn) => turn.ready));
      await setImmediate();
      expect(ready).toEqual(expected);
      expect(order.isTaken("i/0")).toBe(open.flat().includes("i/0"));
    }),
    runs,
  );
});

it("seals the key, the model, the URL and every part of a record", () => {
  const record = {
    vector: new Float32Array([1, 0]),
    colors: "c",
    digest: "d",
    etag: "e",
    modified: "m",
  };
  const sealOf = createSealer("key");
  const changed = ["colors", "digest", "etag", "modified"].map((part) => ({ [part]: "other" }));
  const seals = [
    ...[{}, { vector: new Float32Array([0, 1]) }, ...changed].map((change) =>
      sealOf({ id: "a" }, "u", { ...record, ...change }),
    ),
    sealOf({ id: "b" }, "u", record),
    sealOf({ id: "a" }, "v", record),
    createSealer("other")({ id: "a" }, "u", record),
  ];
  expect(new Set(seals).size).toBe(9);
});

it("clears what another sidecar may have added since the document was read", () => {
  const fields = [{ path: "image", slots: ["image_0", "image_1"] }];
  const layout = { fields, space: { id: "s", styles: [] } };
  const merge = {
    layout,
    fields,
    colorOf: () => undefined,
    mappedSlots: fields[0].slots,
    stored: {},
  };
  const result = { slots: { image_0: { error: "gone" } } };
  expect(addedToPartial(merge, result).private_v1.s).toEqual(result.slots);
  expect(addedToPartial({ ...merge, othersWrite: true }, result)).toMatchObject({
    color: null,
    private_v1: { s: { image_0: { error: "gone", vector: null }, image_1: null } },
  });
});
