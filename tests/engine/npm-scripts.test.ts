import { once } from "node:events";
import { existsSync } from "node:fs";
import { cp, mkdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "./traces.ts";

const program = `
  if (process.argv[2] === "serve") {
    process.on("SIGTERM", () => process.exit(15)).on("SIGINT", () => process.exit(2));
    setTimeout(() => {}, 60_000);
  }
  console.log(JSON.stringify({ args: process.argv.slice(2), cwd: process.cwd() }));`;

/** A fresh clone with the real scripts, and one tiny package in place of the real ones. */
async function freshClone() {
  const root = await realpath(await scratchFolder());
  const write = async (path, text) => {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  };
  const npm = (args, options) =>
    execa("npm", args, { cwd: root, env: { NODE_ENV: "production" }, ...options });
  const lockTool = async (version, ...flags) => {
    await write("tool/package.json", JSON.stringify({ name: "tool", version }));
    await npm(["pack", "./tool"]);
    await npm(["install", "-D", "--include=dev", "--offline", ...flags, `./tool-${version}.tgz`]);
  };
  const { scripts } = JSON.parse(await readFile("package.json", "utf8"));
  const build = "mkdir -p dist/cli && cp sidecar/main.js dist/cli";
  await write("package.json", JSON.stringify({ scripts: { ...scripts, build } }));
  await write("sidecar/main.js", program);
  await write("console/main.tsx", "");
  await write("tsconfig.json", "{}");
  await write("tsconfig.build.json", "{}");
  await cp("scripts", join(root, "scripts"), { recursive: true });
  await lockTool("1.0.0", "--package-lock-only");
  const lookalike = (args = [], options = {}) =>
    npm(["run", "-s", "lookalike", "--", ...args], options);
  return { root, write, npm, lockTool, lookalike };
}

test("a command installs and builds only what is missing or out of date", async () => {
  const { root, write, lockTool, lookalike } = await freshClone();
  const chores = async () => (await lookalike()).stderr.match(/^(Installing|Building)/gm) ?? [];

  expect(await chores()).toEqual(["Installing", "Building"]);
  expect(existsSync(join(root, "node_modules/tool"))).toBe(true);
  expect((await lookalike()).stderr).toBe("");

  await write("sidecar/main.js", `${program}\n`);
  expect(await chores()).toEqual(["Building"]);

  await write("console/App.tsx", "");
  expect(await chores()).toEqual(["Building"]);

  await lockTool("2.0.0");
  expect(await chores()).not.toContain("Installing");

  await lockTool("3.0.0", "--package-lock-only");
  expect(await chores()).toContain("Installing");

  await rm(join(root, "node_modules/tool"), { recursive: true });
  expect(await chores()).toEqual(["Installing"]);
});

test("the program alone writes to stdout, and runs where the user stands", async () => {
  const { root, lookalike } = await freshClone();
  const cwd = join(root, "sidecar");

  const { stdout } = await lookalike(["search", "my photo.jpg"], { cwd });

  expect(JSON.parse(stdout)).toEqual({ args: ["search", "my photo.jpg"], cwd });
});

test("a failed build stops the command, and is tried again by the next", async () => {
  const { root, lookalike } = await freshClone();
  await lookalike();
  await rm(join(root, "sidecar/main.js"));

  for (const _attempt of [1, 2]) {
    expect(await lookalike([], { reject: false })).toMatchObject({ exitCode: 1, stdout: "" });
  }
});

test.each([
  ["SIGTERM", 15],
  ["SIGINT", 2],
])("%s sent to npm reaches the program", async (signal, exitCode) => {
  const { npm } = await freshClone();
  const server = npm(["start", "-s"], { reject: false });
  onTestFinished(() => void server.kill());
  await once(server.stdout, "data");

  server.kill(signal);

  expect(await server).toMatchObject({ exitCode });
});

test("the lock file names no registry", async () => {
  expect(await readFile("package-lock.json", "utf8")).not.toMatch(/"resolved": "(?!file:)/);
});
