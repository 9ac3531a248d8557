import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fileOf, readProfilesFile, yamlOf } from "../../sidecar/cli/profiles/file.ts";
import { planFor } from "../../sidecar/cli/profiles/plan.ts";
import { withTemplateFilled, withTemplateHidden } from "../../sidecar/cli/profiles/templates.ts";
import { profileDefinition } from "../../sidecar/profiles/profile.ts";
import { folderWith } from "../catalogue/files.ts";

const read = (text) => readProfilesFile(join(folderWith({ "p.yaml": text }), "p.yaml"));
const profile = (name, more = {}) =>
  profileDefinition.parse({ name, indices: [name], images: ["image"], ...more });
const withBody = (body) => `version: 1\nprofiles:\n  shop:\n    images: [image]\n${body}\n`;

describe("the file", () => {
  test("gives back what was exported, as YAML and as JSON", async () => {
    const awkward = fc.constantFrom("007", "true", "null", "1e3", "no", "0x1f", "2024-01-31");
    const title = fc.stringMatching(/^[a-z#:'"&!@% -]{1,20}$/);
    const roundTrip = fc.asyncProperty(awkward, title, async (name, title) => {
      const profiles = [profile(name, { indices: [name, "*x"], fields: { title } })];
      expect(await read(yamlOf(fileOf(profiles)).join("\n"))).toEqual(profiles);
      expect(await read(JSON.stringify(fileOf(profiles), null, "\t"))).toEqual(profiles);
    });
    await fc.assert(roundTrip, { seed: 1, numRuns: 25 });
  });

  test("may have a byte-order mark, CRLF, comments and a name of digits", async () => {
    const text =
      "\ufeff# Ours\r\n// too\r\nversion:\u00a01\r\nprofiles:\r\n  007: {indices: ['007'], images: [image]}";
    expect(await read(text)).toEqual([profile("007")]);
  });

  test.each([
    ["", /line 1: \[version\] expected 1/],
    [withBody("    indices: [shop]\n    slotz: 2"), /line 6: .*slotz/],
    [withBody("    indices:\n      - shop\n      - Shop"), /line 7: .*indices.1.*lower case/],
    [withBody("    indices: [shop]\n    images: [other]"), /line 6: .*unique/],
    [withBody("\tindices: [shop]"), /line 5: .*[Tt]ab/],
    [withBody("    indices: [*shop]"), /quotes around a pattern/],
    [withBody(""), /line 4: \[profiles.shop.indices\]/],
  ])("names the line and the cause (%#)", (text, message) =>
    expect(read(text)).rejects.toThrow(message),
  );
});

describe("the plan", () => {
  const actions = (...args) => planFor(...args).map(({ name, action }) => `${action} ${name}`);

  test("deletes only when pruning, and keeps a model that the file leaves out", () => {
    const stored = [profile("a", { model: "ours", audits: {} }), profile("b")];
    expect(actions([profile("a")], stored, false)).toEqual(["keep b", "none a"]);
    expect(actions([profile("a")], stored, true)).toEqual(["delete b", "none a"]);
  });

  test("frees an index before another profile takes it", () => {
    const stored = [profile("a", { indices: ["a", "b"] })];
    expect(actions([profile("b"), profile("a")], stored, false)).toEqual(["update a", "create b"]);
    expect(() => actions([profile("b")], stored, false)).toThrow(/b and a would both cover b/);
    const swapped = [profile("a", { indices: ["b"] }), profile("b", { indices: ["a"] })];
    expect(() => actions(swapped, [profile("a"), profile("b")], false)).toThrow(/from each other/);
  });
});

test("a template's key stays out of the file and the plan", () => {
  const keyed = (key) => profile("a", { url_template: `https://cdn.example/{value}?key=${key}` });
  const [stored, hidden] = [keyed("secret"), withTemplateHidden(keyed("secret"))];
  expect(JSON.stringify([hidden, planFor([keyed("secret2")], [stored], false)])).not.toMatch(
    /secret/,
  );
  expect(withTemplateFilled(hidden, stored, {})).toEqual(stored);
  expect(() => withTemplateFilled(hidden, undefined, {})).toThrow(/--reveal/);
  const byVariable = keyed(`\${CDN_KEY}`);
  expect(withTemplateFilled(byVariable, undefined, { CDN_KEY: "secret" })).toEqual(stored);
  expect(() => withTemplateFilled(byVariable, undefined, {})).toThrow(/variable CDN_KEY/);
});
