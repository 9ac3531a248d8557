// Runs in the model's process. Each runtime is imported only when it is asked for, so that one whose
// native binding does not load is reported like any other fault.
import { join } from "node:path";
import { imageSession, type SizedSession } from "./exported/image-graph.ts";
import { isTransformer, type Recipe } from "./model-info.ts";
import { readTransformer } from "./models/checkpoint.ts";
import { type Network, type PatchHead, withPatchHead } from "./models/network.ts";
import type { Candidate } from "./runtime.ts";

export interface LoadRequest {
  folder: string;
  recipe: Recipe;
  candidate: Candidate;
  patchHead?: PatchHead;
  modelId?: string;
}

const ONE_PIXEL_NETWORK: Network = {
  inputSize: 1,
  dims: 3,
  apply: (ops, pixels) => ({ vector: ops.gelu(ops.patches(pixels, 1, 1)) }),
};

/** Finds out that a runtime or a device is missing before any weights are read. */
export async function probe({ runtime, device }: Candidate): Promise<void> {
  if (runtime === "tensorflow") {
    (await import("../learning/native/binding.ts")).loadTensorFlow(device);
    return;
  }
  const { openOnnxSession } = await import("./onnx/session.ts");
  await (await openOnnxSession(ONE_PIXEL_NETWORK, device)).close();
}

export async function openSession(request: LoadRequest): Promise<SizedSession> {
  const { folder, recipe, candidate, patchHead, modelId } = request;
  const { runtime, device, precision } = candidate;
  const network =
    isTransformer(recipe.family) && withPatchHead(await readTransformer(folder, recipe), patchHead);
  if (runtime === "onnx" && network) {
    const { openOnnxSession } = await import("./onnx/session.ts");
    const session = await openOnnxSession(network, device, { precision, modelId });
    return { ...session, inputSize: network.inputSize };
  }
  if (runtime === "onnx") {
    const { openOnnxGraph } = await import("./exported/onnx-graph.ts");
    return imageSession(await openOnnxGraph(join(folder, recipe.graph as string), device), recipe);
  }
  const tf = (await import("../learning/native/binding.ts")).loadTensorFlow(device);
  if (network) {
    const { openTensorFlowSession } = await import("./tensorflow/session.ts");
    return { ...openTensorFlowSession(tf, network), inputSize: network.inputSize };
  }
  const { openGraphModel, openSavedModel } = await import("./exported/tensorflow-graph.ts");
  const open = recipe.family === "savedmodel" ? openSavedModel : openGraphModel;
  return imageSession(await open(tf, folder), recipe);
}
