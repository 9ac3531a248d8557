import { statfsSync } from "node:fs";

/** Below this the image cache stops growing, which leaves the rest to profiles, jobs and models. */
export const LOW_DISK_BYTES = 64 * 1024 * 1024;

/** SQLite reports a used-up quota, and a log index that cannot grow, as errors of input and output. */
const NO_ROOM = ["ENOSPC", "EDQUOT", "SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_WRITE"];

export function isDiskFull(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return NO_ROOM.includes(`${(error as NodeJS.ErrnoException).code}`) || isDiskFull(error.cause);
}

export function isDiskLow(folder: string): boolean {
  const { bavail, blocks, bsize } = statfsSync(folder);
  // Some network and user-space file systems report no size at all.
  return blocks > 0 && bavail * bsize < LOW_DISK_BYTES;
}
