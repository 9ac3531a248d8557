import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { commandIn, installInto, programOf } from "./installs.ts";

const DEMO_TIMEOUT_MS = 15 * 60_000;
const { TEST_NODES = "newest,current", TEST_SOURCE = "pack" } = process.env;

async function sourceIn(folder) {
  if (TEST_SOURCE === "git") return `git+file://${process.cwd()}`;
  const { stdout } = await execa`npm pack --silent --pack-destination ${folder}`;
  return join(folder, stdout);
}

async function invitationOf(demo) {
  let printed = "";
  for await (const line of createInterface({ input: demo.stdout })) {
    printed += line;
    if (line === "}") return JSON.parse(printed);
  }
  throw new Error(`The demo ended:\n${(await demo).stderr}`);
}

export default async function setup({ provide }) {
  const scratch = await mkdtemp(join(tmpdir(), "lookalike package "));
  let demo;
  async function teardown() {
    demo?.kill();
    await demo;
    await rm(scratch, { recursive: true, force: true });
  }

  async function startDemo(install) {
    const run = commandIn(install)({ reject: false, timeout: DEMO_TIMEOUT_MS });
    demo = run`${programOf(install)} demo --json`;
    provide("demo", await invitationOf(demo));
  }

  try {
    const source = await sourceIn(scratch);
    const installs = TEST_NODES.split(",").map((node) =>
      installInto(join(scratch, node), node, source),
    );
    const steps = [...installs, installs[0].then(startDemo)];
    // After a failure the others still write to the folder.
    await Promise.allSettled(steps);
    await Promise.all(steps);
    provide("installs", await Promise.all(installs));
    return teardown;
  } catch (error) {
    await teardown();
    throw error;
  }
}
