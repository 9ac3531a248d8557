import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { usableCores } from "../../cores.ts";

export const TENSORFLOW_PACKAGE = "@tensorflow/tfjs-node-gpu";

/** Nothing when npm left the optional package out. */
export function tensorFlowFolder(): string | undefined {
  try {
    return dirname(createRequire(import.meta.url).resolve(`${TENSORFLOW_PACKAGE}/package.json`));
  } catch {
    return undefined;
  }
}

/** What a process needs in its environment to run TensorFlow. Throws when that is not installed. */
export function tensorFlowEnvironment(
  device: string,
  folder = tensorFlowFolder(),
): NodeJS.ProcessEnv {
  if (!folder || !existsSync(join(folder, "lib"))) {
    throw new Error(
      `the native binding of ${TENSORFLOW_PACKAGE} is not installed; run "npm explore ${TENSORFLOW_PACKAGE} -- npm run install" in the folder of the install, or "npm run install-tensorflow" in a clone`,
    );
  }
  // conda-forge's build needs its own C++ library, in place of the older one that Node would load.
  // It has a folder to itself, because LD_PRELOAD cannot name a path with a space in it.
  const cpp = join(folder, "deps/cpp");
  const libraries = [cpp, process.env.LD_LIBRARY_PATH].filter(Boolean).join(delimiter);
  return {
    TF_CPP_MIN_LOG_LEVEL: "2",
    TF_NUM_INTRAOP_THREADS: String(usableCores()),
    // Or it would take all of the GPU's memory, from the other models too.
    TF_FORCE_GPU_ALLOW_GROWTH: "true",
    ...(existsSync(cpp) && { LD_LIBRARY_PATH: libraries }),
    ...(device === "cpu" && { CUDA_VISIBLE_DEVICES: "-1" }),
  };
}
