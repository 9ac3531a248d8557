import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";

function textOf(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** In cores, from version 2's file or version 1's two. No limit is written as "max" or -1. */
function quotaIn(folder: string): number {
  const [quota, period] = ["cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"]
    .flatMap((name) => textOf(join(folder, name)).match(/\S+/g) ?? [])
    .map(Number);
  const cores = Number(quota) / Number(period);
  return cores > 0 ? cores : Number.POSITIVE_INFINITY;
}

/** The tightest quota of the process's control group and those above it. A container sees its own at the top. */
function cpuQuota(root = "/"): number {
  const groups = textOf(join(root, "proc/self/cgroup")).matchAll(/^\d+:([^:\n]*):(.*)$/gm);
  const folders = [...groups].flatMap(([, controllers = "", path = ""]) => {
    if (controllers && !controllers.split(",").includes("cpu")) return [];
    const mount = join(root, "sys/fs/cgroup", controllers && "cpu");
    return path.split("/").map((_, at, steps) => join(mount, ...steps.slice(0, at + 1)));
  });
  return Math.min(...folders.map(quotaIn));
}

/** Node 20 counts the host's cores whatever the quota, and later versions do so below one core. */
export const usableCores = (root?: string): number =>
  Math.min(availableParallelism(), Math.ceil(cpuQuota(root)));
