// Lets an install succeed where only the npm registry can be reached. npm runs every `preinstall`
// before any other install script, and gives a package no other say over its dependencies' scripts.
import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

/** Each fetches hundreds of megabytes for GPUs from another host. */
const DOWNLOADERS = [
  ["onnxruntime-node", "script/install.js"],
  ["@tensorflow/tfjs-node-gpu", "scripts/install.js"],
];
const GUARD = `// Added by lookalike: download only when started by hand or by "npm run".
if (/^(post)?install$/.test(process.env.npm_lifecycle_event) && !/^run/.test(process.env.npm_command)) process.exit(0);
`;

/** Nothing when the package is absent, as in a clone that has not been installed yet. */
function folderOf(name) {
  const folders = createRequire(import.meta.url).resolve.paths(name);
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

for (const [name, path] of DOWNLOADERS) {
  const folder = folderOf(name);
  if (!folder) continue;
  const file = join(folder, path);
  const script = readFileSync(file, "utf8");
  if (script.startsWith(GUARD)) continue;
  // A new file, since some package managers link the old one into other projects too.
  writeFileSync(`${file}.new`, GUARD + script);
  renameSync(`${file}.new`, file);
}

// A package's own `.bin` comes first on the PATH of its scripts.
const sqlite = folderOf("better-sqlite3");
if (sqlite) {
  const bin = join(sqlite, "node_modules/.bin");
  mkdirSync(bin, { recursive: true });
  copyFileSync(new URL("node-gyp", import.meta.url), join(bin, "node-gyp"));
  chmodSync(join(bin, "node-gyp"), 0o755);
}
