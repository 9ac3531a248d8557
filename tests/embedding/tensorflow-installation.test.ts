import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";
import { tensorFlowEnvironment } from "../../sidecar/learning/native/installation.ts";
import { folderWith } from "./support.ts";

const HOME = "node_modules/@tensorflow/tfjs-node-gpu";

test.each([
  [1, ["old"]],
  [0, ["new"]],
])("an installer that exits with %i leaves the binding %j", async (code, left) => {
  const root = folderWith({
    "scripts/tensorflow.mjs": readFileSync(
      new URL("../../scripts/tensorflow.mjs", import.meta.url),
    ),
    "scripts/setup.mjs": "",
    [`${HOME}/package.json`]: JSON.stringify({ scripts: { install: "node install.cjs" } }),
    [`${HOME}/install.cjs`]: `require("fs").mkdirSync("lib/new", { recursive: true }); process.exit(${code});`,
    [`${HOME}/lib/old`]: "",
  });
  const { exitCode } = await execaNode(join(root, "scripts/tensorflow.mjs"), ["download"], {
    reject: false,
    nodeOptions: [],
    env: { npm_config_update_notifier: "false" },
  });
  expect([exitCode, readdirSync(join(root, HOME, "lib"))]).toEqual([code, left]);
  expect(readdirSync(join(root, HOME)).sort()).toEqual(["install.cjs", "lib", "package.json"]);
});

test("the C++ library is named in a way that allows a space in its path", () => {
  const root = folderWith({ "my shop/lib/binding": "", "my shop/deps/cpp/libstdc++.so.6": "" });
  const { LD_PRELOAD, LD_LIBRARY_PATH } = tensorFlowEnvironment("cpu", join(root, "my shop"));
  expect(LD_PRELOAD).toBeUndefined();
  expect(LD_LIBRARY_PATH.split(delimiter)[0]).toBe(join(root, "my shop/deps/cpp"));
});

test("without the binding, the advice is the manual's, for an install and for a clone", () => {
  const commands = readFileSync("docs/install.md", "utf8").match(
    /npm [^`|]*tensorflow[^`|]*(?=`)/g,
  );
  expect(commands).toHaveLength(2);
  for (const command of commands)
    expect(() => tensorFlowEnvironment("cpu", folderWith({}))).toThrow(`"${command}"`);
});
