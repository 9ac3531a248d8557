import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  decode,
  jsonIn,
  member,
  members,
  stringOf,
  textOf,
  unlessMalformed,
} from "../../sidecar/proxy/json-spans.ts";
import { bulkItemAt, readBulk, readMultiSearch } from "../../sidecar/proxy/ndjson.ts";
import { editMembers, splice } from "../../sidecar/proxy/splice.ts";
import { fuzzing } from "./fuzzing.ts";

const runs = fuzzing(300);
const awkward = fc.string({
  unit: fc.constantFrom(...'"\\/*{}[],: aé😀\n'),
  maxLength: 120,
  size: "max",
});
/** Long, and often only numbers. */
const vector = fc
  .tuple(
    fc.array(fc.integer(), { minLength: 30, maxLength: 40 }),
    fc.array(fc.oneof(awkward, fc.jsonValue()), { maxLength: 2 }),
  )
  .map((parts) => parts.flat());
const value = fc.oneof(fc.jsonValue(), vector, awkward, fc.array(awkward, { maxLength: 3 }));
const blank = fc.constantFrom("", " ", "\r\n\t", '/* } " */', "// ] ,\n", "// } \r", "/**/");
/** An object's text, with blanks and comments wherever they may stand. */
const objects = fc
  .uniqueArray(fc.tuple(awkward, value, blank, blank), { selector: ([key]) => key, maxLength: 6 })
  .map((entries) => ({
    entries: entries.map(([key, inner]) => [key, JSON.parse(JSON.stringify(inner))]),
    text: `{${entries.map(([key, inner, a, b]) => `${a}${JSON.stringify(key)}${b}:${a}${JSON.stringify(inner)}${b}`)}}`,
  }));

describe("JSON spans", () => {
  it("read what JSON.parse reads, through comments and a byte-order mark", () => {
    fc.assert(
      fc.property(objects, ({ entries, text }) => {
        const found = members(jsonIn(Buffer.from(`\ufeff ${text}`)));
        expect(found.map((each) => [each.key, decode(each)])).toEqual(entries);
      }),
      runs,
    );
  });

  it("throw SyntaxError on a document that is cut short, even when more bytes follow", () => {
    fc.assert(
      fc.property(objects, fc.nat(), ({ text }, cut) => {
        const bytes = Buffer.from(text);
        const end = 1 + (cut % (bytes.length - 1));
        expect(unlessMalformed(() => members(jsonIn(bytes, 0, end)))).toBeUndefined();
      }),
      runs,
    );
  });

  it("drop any members and add one, leaving the rest", () => {
    fc.assert(
      fc.property(
        objects,
        fc.func(fc.boolean()),
        fc.boolean(),
        ({ entries, text }, drops, adds) => {
          const bytes = Buffer.from(text);
          const edits = editMembers(
            jsonIn(bytes),
            ({ key }) => drops(key),
            adds ? '"new":1' : undefined,
          );
          const after = members(jsonIn(splice(bytes, edits))).map((each) => [
            each.key,
            decode(each),
          ]);
          expect(after).toEqual([
            ...entries.filter(([key]) => !drops(key)),
            ...(adds ? [["new", 1]] : []),
          ]);
        },
      ),
      runs,
    );
  });

  it("read a damaged document as JSON.parse does, or throw nothing but SyntaxError", () => {
    const damage = fc.array(
      fc.tuple(fc.nat(), fc.constantFrom(...Buffer.from('"\\/*{}[],: 1e\xff'))),
    );
    fc.assert(
      fc.property(fc.dictionary(awkward, value, { maxKeys: 4 }), damage, (object, changes) => {
        const bytes = Buffer.from(JSON.stringify(object));
        for (const [at, byte] of changes.slice(0, 3)) bytes[1 + (at % (bytes.length - 1))] = byte;
        const read = unlessMalformed(() =>
          members(jsonIn(bytes)).map((each) => [each.key, decode(each)]),
        );
        const expected = unlessMalformed(() => JSON.parse(`${bytes}`));
        if (expected) expect(Object.fromEntries(read)).toEqual(expected);
      }),
      runs,
    );
  });

  it("keep every byte but those of the added member", () => {
    fc.assert(
      fc.property(objects, ({ entries, text }) => {
        const bytes = Buffer.from(text);
        const edited = splice(
          bytes,
          editMembers(jsonIn(bytes), () => false, '"§":1'),
        );
        expect(`${edited}`.replace(entries.length > 0 ? ',"§":1' : '"§":1', "")).toBe(text);
      }),
      runs,
    );
  });

  it("refuse nesting past the cluster's own limit", () => {
    const nested = (depth) => jsonIn(Buffer.from(`{"a":${"[".repeat(depth)}${"]".repeat(depth)}}`));
    expect(members(nested(1000))).toHaveLength(1);
    expect(() => members(nested(1001))).toThrow(SyntaxError);
  });
});

describe("line readers", () => {
  const defaults = { index: "i", mayCreateIndex: true };

  it("pair a bulk's lines as the cluster does", () => {
    const text =
      '\r\n{"delete":{"_id":9007199254740993}}\n{"index":{"_index":"j","routing":"r"}}\n\n{"update":{"_id":"a"}}\n{"doc":1}\n';
    const items = [...readBulk(Buffer.from(text), defaults)];
    expect(items).toMatchObject([
      { action: "delete", index: "i", id: "9007199254740993", body: undefined },
      { action: "index", index: "j", routing: "r" },
      { action: "update", index: "i", id: "a" },
    ]);
    expect(stringOf(member(items[2].body, "doc"))).toBe("1");
  });

  const text = fc.oneof(awkward, fc.constantFrom("a", "_index", "delete"));
  const item = fc.record({
    action: fc.constantFrom("index", "create", "update", "delete"),
    metadata: fc.record({ _index: text, _id: text, routing: text }, { requiredKeys: [] }),
    // A source line is never judged, and may look like an action.
    source: fc.oneof(
      fc.constantFrom("", '{"delete":{}}', "/", "{", '"'),
      value.map((each) => JSON.stringify(each)),
    ),
    before: fc.constantFrom("", "", "\n", " \r\n", "/* */\n", " "),
    newline: fc.constantFrom("\n", "\r\n"),
  });
  const bulkOf = (items) =>
    Buffer.from(
      items
        .map(({ action, metadata, source, before, newline }) => {
          const line = `${before}${JSON.stringify({ [action]: metadata })}${newline}`;
          return action === "delete" ? line : `${line}${source}${newline}`;
        })
        .join(""),
    );
  const bulks = fc.array(item, { minLength: 1, maxLength: 8 });

  it("find the items that a bulk was made of, and find each again by its place", () => {
    fc.assert(
      fc.property(bulks, (items) => {
        const bytes = bulkOf(items);
        const found = [...readBulk(bytes, defaults)];
        expect(
          found.map(({ action, index, id, routing, body }) => [
            action,
            index,
            id,
            routing,
            body && textOf(body).trim(),
          ]),
        ).toEqual(
          items.map(({ action, metadata, source }) => [
            action,
            metadata._index ?? "i",
            metadata._id,
            metadata.routing,
            action === "delete" ? undefined : source,
          ]),
        );
        const spanOf = ({ body, ...rest }) => [rest, body?.start, body?.end];
        expect(found.map(({ at }) => spanOf(bulkItemAt(bytes, at, defaults)))).toEqual(
          found.map(spanOf),
        );
      }),
      runs,
    );
  });

  it("keep to whole lines of a damaged bulk, in order, or throw nothing but SyntaxError", () => {
    const damage = fc.array(
      fc.tuple(fc.nat(), fc.constantFrom(...Buffer.from('\n"\\/{}[,\0\xff'))),
      { minLength: 1, maxLength: 3 },
    );
    fc.assert(
      fc.property(bulks, damage, (items, changes) => {
        const bytes = bulkOf(items);
        for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
        let reached = -1;
        for (const { at, body } of unlessMalformed(() => [...readBulk(bytes, defaults)]) ?? []) {
          expect(at).toBeGreaterThan(reached);
          reached = bytes.indexOf("\n", at);
          if (body) expect(body.end).toBe(bytes.indexOf("\n", reached + 1));
          reached = body?.end ?? reached;
        }
      }),
      runs,
    );
  });

  it.each(['{"index":{}}\n{}', '{"upsert":{}}\n{}\n', "nonsense\n", ""])(
    "refuse the bulk %j",
    (text) => {
      expect(() => [...readBulk(Buffer.from(text), defaults)]).toThrow(SyntaxError);
    },
  );

  it("take a blank line for a multi-search header", () => {
    const items = readMultiSearch(Buffer.from('{"index":"a"}\n{"size":1}\n\n{"size":2}\n'));
    expect(items.map(({ header, body }) => [members(header).length, decode(body)])).toEqual([
      [1, { size: 1 }],
      [0, { size: 2 }],
    ]);
  });
});
