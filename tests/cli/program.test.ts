import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { COMMANDS } from "../../sidecar/cli/commands/index.ts";
import { examplesFor } from "../../sidecar/cli/examples.ts";
import { segment } from "../../sidecar/cli/paths.ts";
import { createProgram } from "../../sidecar/cli/program.ts";
import { folderWith } from "../catalogue/files.ts";
import { commandIn } from "../integration/support/commands.ts";

const NOWHERE = ["--url", "http://127.0.0.1:1"];
const names = Object.values(COMMANDS).flatMap((entries) => entries.map(([name]) => name));

const leavesOf = (command, path = [command.name()]) =>
  command.commands.length > 0
    ? command.commands.flatMap((inner) => leavesOf(inner, [...path, inner.name()]))
    : [{ command, path: path.join(" ") }];
const loaded = async (name) => {
  const program = await createProgram([name]);
  return { program, leaves: leavesOf(program.commands.find((each) => each.name() === name)) };
};

test.each(names)("each command of %s has examples, and its parser takes them", async (name) => {
  for (const { path } of (await loaded(name)).leaves) {
    expect(examplesFor(path), path).not.toEqual([]);
    for (const example of examplesFor(path)) {
      const words = example.replace(/ > .*/, "").match(/'[^']*'|\S+/g);
      const { program, leaves } = await loaded(name);
      const ran = [];
      for (const leaf of leaves) leaf.command.action(() => ran.push(leaf.path));
      await program.parseAsync(words.slice(1), { from: "user" });
      expect(ran, example).toEqual([path]);
    }
  }
});

test("the manual names every command", () => {
  const manual = readFileSync("docs/cli.md", "utf8");
  expect(names.filter((name) => !new RegExp(`\`(lookalike )?${name}\\b`).test(manual))).toEqual([]);
});

test.each(["", ".", ".."])("%j is no name, as a URL would resolve it to the parent", (name) => {
  expect(() => segment(name)).toThrow(/cannot be a name/);
});

describe("the built command", () => {
  const lookalike = (args, env?) => commandIn(folderWith({}))(args, env);

  async function packagesLoadedBy(...args) {
    const folder = folderWith({});
    await lookalike(args, { NODE_V8_COVERAGE: folder });
    const scripts = readFileSync(join(folder, readdirSync(folder)[0]), "utf8");
    return [...new Set(scripts.match(/(?<=node_modules\/)(@[^/]+\/)?[^/]+/g))].sort();
  }

  test("loads only what it uses", async () => {
    expect(await packagesLoadedBy("--help")).toEqual(["commander", "dotenv"]);
    const packages = await packagesLoadedBy("status", ...NOWHERE);
    expect(packages).toContain("undici");
    expect(packages.join()).not.toMatch(/sharp|sqlite|onnx|tensorflow|hono|elastic|pino/);
  });

  test.each([
    [["status", "--nonsense"], 2, "lookalike_invalid_settings", /unknown option '--nonsense'/],
    [["import", "a.csv"], 2, "lookalike_invalid_settings", /--index/],
    [["profiles", "apply", "absent.yaml"], 2, "lookalike_invalid_catalogue", /no such file/],
    [["status", ...NOWHERE], 4, "lookalike_sidecar_unavailable", /lookalike serve/],
  ])("reports the failure of %j as JSON", async (args, code, type, reason) => {
    const { stdout, stderr, exitCode } = await lookalike([...args, "--json"]);
    const error = { type, reason: expect.stringMatching(reason) };
    expect([exitCode, JSON.parse(stdout)]).toEqual([code, { error, exit_code: code }]);
    expect(stderr).toMatch(reason);
  });
});
