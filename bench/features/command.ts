import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { timed } from "./feature.ts";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const env = { LOOKALIKE_ADMIN_TOKEN: "bench" };

/** Timed from the start of its process to the end. Its output tells whether it failed. */
export const command = (...args: string[]): Promise<[number, { stdout: string; stderr: string }]> =>
  timed(() => execa("node", [MAIN, ...args], { env, reject: false }));
