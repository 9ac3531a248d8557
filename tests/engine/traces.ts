import { chmod, mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished, vi } from "vitest";

export const patiently = { timeout: 60_000, interval: 100 };

export async function scratchFolder() {
  const folder = await mkdtemp(join(tmpdir(), "lookalike-test-"));
  // Under root the node runs as another account.
  await chmod(folder, 0o755);
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export function setEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** Gives this test's nodes a temporary folder of their own, and lists what exists of them. */
export async function watchTraces() {
  const folder = await scratchFolder();
  setEnv("TMPDIR", folder);
  return async () => {
    const { stdout } = await execa("ps", ["-A", "-ww", "-o", "args="], { lines: true });
    const files = (await readdir(folder)).filter((name) => name.startsWith("lookalike-engine-"));
    return [...files, ...stdout.filter((command) => command.includes(folder))];
  };
}
