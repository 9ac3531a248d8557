import { InferenceSession, Tensor } from "onnxruntime-node";
import { applyDense, type Network } from "../../sidecar/embedding/models/network.ts";
import { createGraph, INPUT_NAME } from "../../sidecar/embedding/onnx/graph.ts";
import { floatOperations } from "../../sidecar/embedding/onnx/operations.ts";
import type { Dense } from "../../sidecar/learning/dense.ts";

/** A value that dense layers read, and what its channels were over some photos. */
export interface LayerInput {
  /** By their place in the order that the network applies them. */
  readers: Map<number, Dense>;
  afterGelu: boolean;
  mean: Float32Array;
  meanSquare: Float32Array;
}

export async function studyInputs(network: Network, photos: Uint8Array[]): Promise<LayerInput[]> {
  const graph = createGraph();
  const float = floatOperations(graph);
  const inputs = new Map<string, LayerInput>();
  const outputs: Record<string, string> = {};
  let layers = 0;

  function dense(tokens: string, layer: Dense): string {
    if (!inputs.has(tokens)) {
      const zeros = () => new Float32Array(layer.matrix.shape[0] as number);
      const average = (value: string) => graph.node("ReduceMean", [value], { axes: [1] });
      const afterGelu = tokens.startsWith("Gelu");
      inputs.set(tokens, { readers: new Map(), afterGelu, mean: zeros(), meanSquare: zeros() });
      outputs[`mean ${tokens}`] = average(tokens);
      outputs[`meanSquare ${tokens}`] = average(graph.node("Mul", [tokens, tokens]));
    }
    inputs.get(tokens)?.readers.set(layers++, layer);
    return applyDense(float, tokens, layer);
  }

  network.apply({ ...float, dense }, INPUT_NAME);
  const shape = [1, network.inputSize, network.inputSize, 3];
  const session = await InferenceSession.create(graph.encode(shape, outputs), {
    intraOpNumThreads: 1,
  });
  for (const pixels of photos) {
    const results = await session.run({ [INPUT_NAME]: new Tensor("uint8", pixels, shape) });
    for (const [name, input] of inputs) {
      for (const moment of ["mean", "meanSquare"] as const) {
        const values = results[`${moment} ${name}`]?.data as Float32Array;
        input[moment] = input[moment].map(
          (sum, at) => sum + (values[at] as number) / photos.length,
        );
      }
    }
  }
  await session.release();
  return [...inputs.values()];
}
