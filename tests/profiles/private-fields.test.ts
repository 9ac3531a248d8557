import fc from "fast-check";
import { expect, it } from "vitest";
import { withoutPrivateFields } from "../../sidecar/profiles/private-fields.ts";
import { patternMatches } from "../../sidecar/profiles/profile.ts";

const key = fc.constantFrom(
  "a",
  'x"lookalike',
  "lookalike",
  "lookalike.state",
  "lookalike.private_v1.m.s",
  "lookalike.private_v1.m.t",
  "private_v1",
  "_lookalike",
  "_lookalike.lookalike.color",
);
const leaf = fc.constantFrom(
  null,
  1,
  "lookalike",
  '{"lookalike":{"private_v1":1}}',
  "lookalike.private_v1.m.s",
);
const { reply } = fc.letrec((tie) => ({
  reply: fc.dictionary(key, tie("value"), { maxKeys: 5, noNullPrototype: true }),
  value: fc.oneof({ maxDepth: 3 }, leaf, tie("reply"), fc.array(tie("value"), { maxLength: 3 })),
}));

/** The same rule, on parsed values. */
function hidden(value) {
  if (Array.isArray(value)) return value.map(hidden);
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).flatMap(([name, inner]) => {
    if (/^(lookalike\.private_v1|_lookalike\.lookalike)\./.test(name)) return [];
    if (name !== "lookalike" || inner?.private_v1 === undefined) return [[name, hidden(inner)]];
    const shown = Object.entries(inner).filter(
      ([field, held]) => field !== "private_v1" && held !== null,
    );
    return shown.length > 0 ? [[name, Object.fromEntries(shown)]] : [];
  });
  return Object.fromEntries(entries);
}

it("cuts the private fields out of any reply, compact or pretty, and nothing else", () => {
  fc.assert(
    fc.property(reply, fc.constantFrom(0, 2), (value, indent) => {
      const edited = withoutPrivateFields(Buffer.from(JSON.stringify(value, null, indent)));
      expect(JSON.parse(`${edited}`)).toEqual(hidden(value));
    }),
    { seed: 5, numRuns: 3000 },
  );
});

it("gives the same bytes when a reply is cut in pieces", () => {
  const replies = fc.array(reply, { minLength: 4, maxLength: 12 });
  fc.assert(
    fc.property(
      replies,
      fc.constantFrom(0, 1),
      fc.integer({ min: 1, max: 40 }),
      (all, indent, step) => {
        const texts = all.map((value) => JSON.stringify(value, null, indent));
        const whole = Buffer.from(`[${texts}]`);
        // Enough for a key, and far less than a value may take.
        const lookAhead = 40;
        const longest = Math.max(...texts.map(({ length }) => length));
        let [sent, rest] = ["", Buffer.alloc(0)];
        for (let at = 0; at < whole.length; at += step) {
          const held = Buffer.concat([rest, whole.subarray(at, at + step)]);
          const piece = withoutPrivateFields.inPieces(held, lookAhead);
          [sent, rest] = [sent + piece.edited, piece.rest];
          expect(rest.length).toBeLessThanOrEqual(longest + lookAhead);
        }
        expect(sent + withoutPrivateFields(rest)).toBe(`${withoutPrivateFields(whole)}`);
      },
    ),
    { seed: 5, numRuns: 300 },
  );
});

it("lets go of a value that never ends, as in a comment", () => {
  const start = '{"a":1/*,"lookalike":"';
  const restOf = (size) =>
    withoutPrivateFields.inPieces(Buffer.alloc(size, " ").fill(start, 0, start.length)).rest.length;
  expect(restOf(2 ** 20)).toBe(2 ** 20 - start.indexOf(","));
  expect(restOf(65 * 2 ** 20)).toBeLessThan(2 ** 20);
});

it("matches index patterns as a regular expression would, hidden names aside", () => {
  const text = (units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  fc.assert(
    fc.property(text("ab*"), text("ab"), (pattern, name) => {
      expect(patternMatches(pattern, name)).toBe(
        new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(name),
      );
    }),
    { seed: 5, numRuns: 3000 },
  );
  expect([patternMatches("*", ".kibana"), patternMatches(".k*", ".kibana")]).toEqual([false, true]);
});
