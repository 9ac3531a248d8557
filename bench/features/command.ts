import { execa } from "execa";
import { ADMIN_TOKEN, MAIN } from "../stage.ts";
import { timed } from "./feature.ts";

const env = { LOOKALIKE_ADMIN_TOKEN: ADMIN_TOKEN };

/** Timed from the start of its process to the end. Its output tells whether it failed. */
export const command = (...args: string[]): Promise<[number, { stdout: string; stderr: string }]> =>
  timed(() => execa("node", [MAIN, ...args], { env, reject: false }));
