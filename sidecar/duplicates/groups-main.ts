// The entry of the child process that groups near-identical images.
import { readFloats, runTask } from "../jobs/child.ts";
import type { Grouping } from "./find-job.ts";
import { findGroups } from "./groups.ts";
import { PackedVectors } from "./packed-vectors.ts";

await runTask(async ({ floats, dims, minSimilarity }: Grouping, progress) =>
  findGroups(new PackedVectors(await readFloats(floats), dims), minSimilarity, progress),
);
