// Installs and builds whatever is missing. It runs before any package exists, so it imports none.
// Everything it prints goes to stderr: stdout belongs to the command that follows.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { BUILD_STAMP, isBuilt, isInstalled } from "./freshness.mjs";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];
const root = fileURLToPath(new URL("..", import.meta.url));

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Lookalike needs Node 20.19 or later, and this is ${process.versions.node}`);
  process.exit(1);
}
if (!isInstalled(root)) {
  console.error("Installing packages");
  await npm("ci", "--include=dev", "--include=optional", "--no-audit", "--no-fund");
}
if (!isBuilt(root)) {
  console.error("Building");
  const startedAt = Date.now();
  // What was built from a source that is now gone must not be packed.
  rmSync(join(root, "dist"), { recursive: true, force: true });
  await npm("run", "--silent", "build");
  writeFileSync(join(root, BUILD_STAMP), String(startedAt));
}

/** Ends this process unless npm succeeds. */
async function npm(...args) {
  const windows = process.platform === "win32";
  const child = spawn("npm", args, {
    cwd: root,
    stdio: ["ignore", process.stderr, process.stderr],
    shell: windows,
    // npm does not pass signals on to the compilers that it starts, so they share a group.
    detached: !windows,
    env: {
      ...process.env,
      // An outer `npm run -s` would hide the reason for a failure.
      npm_config_loglevel: "error",
      // An outer `npm install --global` or `npm pack --dry-run` does not mean this one.
      npm_config_global: "false",
      npm_config_dry_run: "false",
    },
  });
  const stop = (signal) => {
    process.kill(windows ? child.pid : -child.pid, "SIGKILL");
    process.exit(128 + constants.signals[signal]);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  const [status] = await once(child, "exit");
  for (const signal of STOP_SIGNALS) process.off(signal, stop);
  if (status !== 0) process.exit(status ?? 1);
}
