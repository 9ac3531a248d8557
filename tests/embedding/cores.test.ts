import { expect, test, vi } from "vitest";
import { usableCores } from "../../sidecar/cores.ts";
import { laneCount } from "../../sidecar/embedding/onnx/lanes.ts";
import { folderWith } from "./support.ts";

vi.mock("node:os", async (original) => ({ ...(await original()), availableParallelism: () => 64 }));

const version1 = (quota) => ({
  "cpu/cpu.cfs_quota_us": `${quota}\n`,
  "cpu/cpu.cfs_period_us": "100000\n",
});

test.each([
  [2, "0::/", { "cpu.max": "200000 100000\n" }],
  [1, "0::/", { "cpu.max": "25000 100000\n" }],
  [3, "0::/a/b", { "a/cpu.max": "250000 100000\n", "a/b/cpu.max": "max 100000\n" }],
  [4, "3:cpuset:/\n2:cpu,cpuacct:/docker/abc\n0::/", version1(400000)],
  [64, "1:cpu:/", version1(-1)],
  [64, "", {}],
])("%i of 64 cores are usable in the group %j", (cores, group, limits) => {
  const files = Object.entries(limits).map(([name, text]) => [`sys/fs/cgroup/${name}`, text]);
  const root = folderWith({ "proc/self/cgroup": `${group}\n`, ...Object.fromEntries(files) });
  expect(usableCores(root)).toBe(cores);
});

test("five to seven cores each get a lane", () => {
  expect([1, 2, 4, 5, 6, 7, 8, 10, 16].map(laneCount)).toEqual([1, 2, 4, 5, 6, 7, 4, 5, 4]);
});
