import type { InferenceSession } from "onnxruntime-node";
import { usableCores } from "../../cores.ts";
import type { Device } from "../runtime.ts";

/** Small batches cannot keep more threads than this busy. */
const MAX_THREADS = 16;

export const threadCount = (): number => Math.min(usableCores(), MAX_THREADS);

export function sessionOptions(
  device: Device,
  threads = threadCount(),
  unsignedWeights = false,
): InferenceSession.SessionOptions {
  return {
    executionProviders: [device],
    intraOpNumThreads: threads,
    extra: {
      session: {
        // Threads that spin while they wait take the cores that decoding and the proxy need.
        intra_op: { allow_spinning: "0" },
        x64quantprecision: unsignedWeights ? "1" : "0",
      },
    },
  };
}
