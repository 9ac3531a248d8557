import { mkdir } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { fillOnce } from "../../sidecar/engine/cache.ts";
import { readSettings } from "../../sidecar/settings.ts";

/** The npm that goes with the newest LTS runs no install scripts, and that of Node 20 runs all. */
export const NEWEST = { node: "26", npm: "12" };
const OF_THE_MACHINE = /^npm_config_(registry|userconfig|cache|cafile|.*proxy)$/i;

/** A user's shell: without what `npm run` adds, which would lend an install the clone's programs. */
export function usersEnvironment(...programs) {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(npm_|NODE_ENV|INIT_CWD|VITEST)/i.test(name) || OF_THE_MACHINE.test(name),
  );
  const path = process.env.PATH.split(delimiter).filter((each) => !each.includes("node_modules"));
  return { ...Object.fromEntries(kept), PATH: [...programs, ...path].join(delimiter) };
}

/** Returns the folder that holds its `node` and `npm`. */
async function newestNode() {
  const { cacheDir } = readSettings(process.env);
  const home = join(cacheDir, `node-${NEWEST.node}-npm-${NEWEST.npm}`);
  await fillOnce(home, async (scratch) => {
    const node = `node-${process.platform}-${process.arch}@${NEWEST.node}`;
    const npm = execa({ env: usersEnvironment(), extendEnv: false });
    await npm`npm install --prefix ${scratch} --ignore-scripts ${node} npm@${NEWEST.npm}`;
    return scratch;
  });
  return join(home, "node_modules/.bin");
}

/** Runs a command where the user of an install stands. */
export const commandIn = ({ folder, env }, more = {}) =>
  execa({ cwd: folder, env: { ...env, ...more }, extendEnv: false });

export const programOf = ({ folder }) => join(folder, "node_modules/.bin/lookalike");

/** `node` is `newest`, or `current` for the one that runs the tests. */
export async function installInto(folder, node, source) {
  await mkdir(folder);
  const env = node === "newest" ? usersEnvironment(await newestNode()) : usersEnvironment();
  const install = { node, folder, env };
  // Where SQLite has to be compiled, this takes a fifth of the time.
  const run = commandIn(install, { CFLAGS: "-O0", CXXFLAGS: "-O0" });
  await run`npm init --yes`;
  await run`npm install ${source.startsWith("git+") ? ["--allow-git=root"] : []} ${source}`;
  return install;
}
