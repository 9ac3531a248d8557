import type { ModelInfo } from "../model-info.ts";
import type { Located } from "../model-source.ts";
import type { PatchHead } from "../models/network.ts";
import { remembered } from "../remembered.ts";
import type { Candidate } from "../runtime.ts";
import { prepared, startWorker, type Worker, type WorkerOptions } from "../worker.ts";
import { candidatesFor } from "./candidates.ts";
import type { Contest } from "./choose.ts";
import { Absent, reasonOf } from "./findings.ts";
import { machineFingerprint } from "./machine.ts";
import { batchSizeOf } from "./trial.ts";
import { drawTrialImages } from "./trial-images.ts";

export interface ContestOptions extends WorkerOptions {
  cacheDir: string;
  patchHead?: PatchHead;
}

/** Each candidate gets a new process, because a broken GPU driver can abort the one that it is in. */
export async function contestFor(
  model: ModelInfo,
  { folder, load }: Located,
  candidates: Candidate[],
  options: ContestOptions,
): Promise<Contest> {
  const { cacheDir, patchHead, signal } = options;
  async function probed(candidate: Candidate): Promise<Worker> {
    try {
      return await prepared(startWorker(candidate, options), ({ call }) =>
        call("probe", candidate),
      );
    } catch (cause) {
      throw new Absent(explained(candidate, reasonOf(cause)), { cause });
    }
  }
  const images = drawTrialImages(model);
  // Nothing waits for them when no candidate loads.
  images.catch(() => {});
  return {
    candidates,
    references: candidatesFor(model).filter(
      ({ device, precision }) => device === "cpu" && precision === "float32",
    ),
    images,
    async load(candidate) {
      const worker = await probed(candidate);
      const request = { folder, recipe: model, candidate, patchHead, modelId: model.id };
      return load(worker, () => worker.call("load", request));
    },
    memory: remembered(cacheDir, "trials", [
      model.id,
      candidatesFor(model).map(batchSizeOf),
      await machineFingerprint(),
    ]),
    signal,
  };
}

/** Says what to do about the two commonest absences, which ONNX Runtime describes at length. */
function explained({ device }: Candidate, reason: string): string {
  if (device === "cuda" && /failed to load (shared )?library/i.test(reason)) {
    return 'the CUDA provider does not load; it needs CUDA 12, cuDNN and "npm explore onnxruntime-node -- node script/install" in the folder of the install, or "npm run install-cuda" in a clone';
  }
  if (device === "webgpu" && /adapter/i.test(reason))
    return "WebGPU finds no GPU; on Linux it needs a driver and libvulkan1";
  return reason;
}
