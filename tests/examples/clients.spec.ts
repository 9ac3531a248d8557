import { resolve } from "node:path";
import { expect, it } from "vitest";
import { demo, run } from "./support.ts";

function expectThreeSearches({ stdout }) {
  const [alike, filtered, companions] = stdout.split(/\n(?=\S)/).map((search) =>
    search
      .split("\n")
      .slice(1)
      .map((line) => line.trim().split("  ")),
  );
  expect(alike[0]).toEqual(["red-floral-dress", expect.any(String), "red"]);
  // The only blue dress under 60.
  expect(filtered[0][0]).toBe("blue-dotted-dress");
  expect(filtered.filter(([, price, color]) => price < 60 && color === "blue")).toHaveLength(3);
  expect(companions.filter(([id]) => !id.endsWith("dress"))).toHaveLength(3);
}

it("curl makes a profile, writes and searches, and leaves nothing behind", async () => {
  const { stdout } = await run`examples/curl.sh`;

  const [byPhoto, byId] = stdout.match(/^{"hits".*/gm).map((line) => JSON.parse(line));
  const idsIn = ({ hits }) => hits.hits.map(({ _id }) => _id);
  expect(idsIn(byPhoto)).toEqual(["red-floral-dress", "green-plain-trousers"]);
  expect(byPhoto.aggregations.colors.buckets.map(({ key }) => key)).toEqual(["green", "red"]);
  expect(idsIn(byId)).toEqual(["blue-floral-dress", "green-plain-trousers"]);
  const headers = { authorization: `Bearer ${demo.admin_token}` };
  for (const path of ["_cat/indices", "_lookalike/profiles"]) {
    const left = await (await fetch(`${demo.url}/${path}`, { headers })).text();
    expect(left).toContain("demo");
    expect(left).not.toContain("lookalike-example");
  }
});

it("the JavaScript client searches", async () => {
  expectThreeSearches(await run`node examples/search.mjs`);
});

it("the JavaScript examples compile against the installed types", async () => {
  const flags = "--noEmit --strict --checkJs --skipLibCheck --module nodenext --types node";
  const types = ["--typeRoots", resolve("node_modules/@types")];
  const files = ["examples/search.mjs", "examples/shop/server.mjs"];
  const tsc = resolve("node_modules/.bin/tsc");
  const { stdout, exitCode } = await run({
    reject: false,
  })`${tsc} ${flags.split(" ")} ${types} ${files}`;
  expect({ stdout, exitCode }).toEqual({ stdout: "", exitCode: 0 });
});

it("the Python client searches", async () => {
  await run`python3 -m venv venv`;
  await run`venv/bin/pip install --no-compile -r examples/requirements.txt`;
  expectThreeSearches(await run`venv/bin/python examples/search.py`);
});
