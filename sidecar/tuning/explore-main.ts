// The entry of the child process that compares shapes of codebook.

import { runTask } from "../jobs/child.ts";
import { explore } from "./explore.ts";

await runTask(explore);
