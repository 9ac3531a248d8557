import { execa } from "execa";

/** Every process of the machine, with its resident megabytes. */
export async function processes(): Promise<{ pid: number; parent: number; mb: number }[]> {
  const listing = execa("ps", ["-A", "-o", "pid=,ppid=,rss="]);
  return (await listing).stdout
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number))
    .map(([pid = 0, parent = 0, kb = 0]) => ({ pid, parent, mb: kb / 1024 }))
    .filter(({ pid }) => pid !== listing.pid);
}
