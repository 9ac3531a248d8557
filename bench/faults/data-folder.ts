import { appendFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { isDiskFull, LOW_DISK_BYTES } from "../../sidecar/disk.ts";

const DISK_BYTES = 2 * LOW_DISK_BYTES;

export interface DataFolder {
  path: string;
  /** Absent where this account may not mount a file system. */
  disk?: { fill(): Promise<void>; free(): Promise<void> };
  remove(): Promise<void>;
}

export async function makeDataFolder(onOwnDisk: boolean): Promise<DataFolder> {
  const path = await mkdtemp(join(tmpdir(), "lookalike-faults-"));
  const mount = ["-t", "tmpfs", "-o", `size=${DISK_BYTES}`, "tmpfs", path];
  const mounted = onOwnDisk && !(await execa("mount", mount, { reject: false })).failed;
  const filler = join(path, "filler");

  async function fill(): Promise<void> {
    // As large as the whole disk, so it takes every byte that is left and then fails.
    await appendFile(filler, Buffer.alloc(DISK_BYTES)).catch(
      (error) => isDiskFull(error) || Promise.reject(error),
    );
  }

  return {
    path,
    disk: mounted ? { fill, free: () => rm(filler, { force: true }) } : undefined,
    async remove() {
      if (mounted) await execa("umount", ["--lazy", path]);
      await rm(path, { recursive: true });
    },
  };
}
