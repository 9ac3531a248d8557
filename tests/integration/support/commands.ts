import { join } from "node:path";
import { execa } from "execa";
import { expect, vi } from "vitest";

export const root = new URL("../../..", import.meta.url).pathname;

/** Runs the built command line in a folder. */
export const commandIn =
  (cwd) =>
  (args, env = {}) =>
    execa("node", [join(root, "dist/cli/main.js"), ...args], { cwd, env, reject: false });

/** Runs it as the admin of a shop's sidecar. */
export const commandFor =
  (shop) =>
  (...args) =>
    commandIn(shop.dataDir)([...args, "--url", shop.sidecar.url], {
      LOOKALIKE_ADMIN_TOKEN: shop.sidecar.adminToken,
    });

/** Waits for a command that keeps serving to print `sign`, and returns all that it has printed. */
export async function serving(command, sign) {
  let output = "";
  for (const stream of [command.stdout, command.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  await vi.waitUntil(() => sign.test(output) || command.exitCode !== null, 240_000);
  expect(output).toMatch(sign);
  return output;
}
