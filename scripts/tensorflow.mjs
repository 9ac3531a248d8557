// Gives the optional @tensorflow/tfjs-node-gpu its native binding, which `npm ci` leaves out.
//   download  runs the package's own installer, which fetches Google's GPU build of TensorFlow
//   build     compiles the binding against conda-forge's CPU build, and needs no other host
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import "./setup.mjs";

const LIBRARY_VERSION = "2.19.1";
const NAPI_VERSION = 8;
const root = fileURLToPath(new URL("..", import.meta.url));
const home = join(root, "node_modules/@tensorflow/tfjs-node-gpu");

function fail(message) {
  console.error(message);
  process.exit(1);
}

function run(program, args, cwd = root) {
  try {
    execFileSync(program, args, { cwd, stdio: "inherit", shell: process.platform === "win32" });
  } catch (error) {
    fail(`${program} ${args[0]} failed: ${error.message.split("\n")[0]}`);
  }
}

async function need(program, advice) {
  const { default: which } = await import("which");
  if (!which.sync(program, { nothrow: true })) fail(`${program} is not on PATH. ${advice}`);
}

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

async function compile(cache, library, binding) {
  const headers = resolve(process.execPath, "../../include/node");
  if (!existsSync(headers))
    fail(`Node's headers are not in ${headers}. Install them, or a Node that has them.`);
  await need("g++", "Install a C++ compiler, such as Debian's g++.");
  await need("micromamba", "Get it from conda-forge, or see https://mamba.readthedocs.io.");
  // A build that was interrupted may have left half of the library.
  rmSync(cache, { recursive: true, force: true });
  const from = ["--override-channels", "--channel", "conda-forge"];
  run("micromamba", [
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    library,
    ...from,
    `libtensorflow=${LIBRARY_VERSION}=cpu*`,
  ]);
  const lib = join(library, "lib");
  run(
    "g++",
    [
      ...[
        "-shared",
        "-fPIC",
        "-O2",
        "-std=c++17",
        `-DNAPI_VERSION=${NAPI_VERSION}`,
        "-DNODE_GYP_MODULE_NAME=tfjs_binding",
      ],
      ...[
        "binding/tfjs_backend.cc",
        "binding/tfjs_binding.cc",
        `-I${headers}`,
        `-I${join(library, "include")}`,
      ],
      ...[
        `-L${lib}`,
        `-Wl,-rpath,${lib}`,
        "-ltensorflow",
        "-ltensorflow_framework",
        "-o",
        `${binding}.partial`,
      ],
    ],
    home,
  );
  renameSync(`${binding}.partial`, binding);
}

async function build() {
  if (process.platform !== "linux")
    fail('This build is for Linux. Use "npm run install-tensorflow".');
  const { readSettings } = await import("../dist/settings.js");
  const { version } = JSON.parse(readFileSync(join(home, "package.json"), "utf8"));
  const cache = resolve(
    readSettings(process.env).cacheDir,
    "tensorflow",
    `${version}-${LIBRARY_VERSION}`,
  );
  const [library, binding] = [join(cache, "library"), join(cache, "tfjs_binding.node")];
  if (!existsSync(binding)) await compile(cache, library, binding);
  replaceBinding(() => {
    link(join(library, "lib"), join(home, "deps/lib"));
    link(join(library, "lib/libstdc++.so.6"), join(home, "deps/cpp/libstdc++.so.6"));
    link(binding, join(home, `lib/napi-v${NAPI_VERSION}/tfjs_binding.node`));
  });
}

/** Keeps the binding that was there until `install` has succeeded. */
function replaceBinding(install) {
  const parts = ["deps", "lib"].map((name) => join(home, name));
  const remove = (path) => rmSync(path, { recursive: true, force: true });
  const aside = (part) => `${part}.previous`;
  // One that is still aside is from a run that was killed, and is the one that worked.
  for (const part of parts) {
    if (existsSync(aside(part))) remove(part);
    else if (existsSync(part)) renameSync(part, aside(part));
  }
  function restore() {
    for (const part of parts) {
      remove(part);
      if (existsSync(aside(part))) renameSync(aside(part), part);
    }
  }
  process.once("exit", restore);
  // Ctrl-C then ends only the installer, whose failure ends this process.
  process.once("SIGINT", () => {});
  install();
  process.off("exit", restore);
  for (const part of parts) remove(aside(part));
}

function download() {
  replaceBinding(() => run("npm", ["run", "install"], home));
}

const action = { build, download }[process.argv[2]];
if (!action) fail("Usage: node scripts/tensorflow.mjs build|download");
// It is optional, so an install may have left it out.
if (!existsSync(home))
  run("npm", ["install", "--no-save", "--ignore-scripts", "--include=dev", "--include=optional"]);
await action();
console.error("TensorFlow's native binding is installed");
