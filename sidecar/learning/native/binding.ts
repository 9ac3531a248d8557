import { createRequire } from "node:module";
import type * as tfjs from "@tensorflow/tfjs";
import { TENSORFLOW_PACKAGE } from "./installation.ts";

export interface SavedModel extends tfjs.InferenceModel {
  dispose(): void;
}

/** The package is optional, so its own types may be absent. */
export type TensorFlow = typeof tfjs & {
  node: {
    loadSavedModel(folder: string): Promise<SavedModel>;
    getMetaGraphsFromSavedModel(folder: string): Promise<tfjs.MetaGraph[]>;
  };
  io: { fileSystem(path: string): tfjs.io.IOHandler };
};

/** The binding takes a GPU if it sees one, so `tensorFlowEnvironment` hides them for the CPU. */
export function loadTensorFlow(device: string): TensorFlow {
  const require = createRequire(import.meta.url);
  // The package still calls these two, which Node 23 removed.
  Object.assign(require("node:util"), {
    isArray: Array.isArray,
    isNullOrUndefined: (value: unknown) => value === null || value === undefined,
  });
  const tf: TensorFlow = require(TENSORFLOW_PACKAGE);
  const { isUsingGpuDevice } = tf.backend() as { isUsingGpuDevice?: boolean };
  if (device === "cuda" && !isUsingGpuDevice)
    throw new Error("TensorFlow finds no GPU that it can use");
  return tf;
}
