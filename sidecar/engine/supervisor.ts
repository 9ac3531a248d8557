import { fileURLToPath } from "node:url";
import { execa } from "execa";

const SCRIPT = new URL("../../scripts/supervise-engine.mjs", import.meta.url);

export interface Command {
  file: string;
  env: Record<string, string>;
  uid?: number;
  gid?: number;
}

export interface Supervisor {
  run(command: Command): void;
  /** The end of the node's log, once the node has gone and its folder with it. */
  ended: Promise<string>;
  stop(): Promise<void>;
}

/**
 * Hands `folder` to a second process, which runs the node and clears up when its input closes.
 * That also happens when this process is killed outright and no exit handler could run.
 */
export function supervise(folder: string): Supervisor {
  const child = execa(process.execPath, [fileURLToPath(SCRIPT), folder], {
    // Ctrl-C reaches only the caller, which can then close its own work before the node goes.
    detached: true,
    all: true,
    reject: false,
  });
  const ended = child.then(({ all }) => all ?? "");
  return {
    run: (command) => void child.stdin.write(`${JSON.stringify(command)}\n`),
    ended,
    async stop() {
      child.stdin.end();
      await ended;
    },
  };
}
