// The entry of the child process that trains a color model.

import { learnColors } from "../color/training/learn.ts";
import { runTask } from "../jobs/child.ts";

await runTask(learnColors);
