import { join } from "node:path";
import type { NamedTensorMap, Tensor } from "@tensorflow/tfjs";
import { messageOf } from "../../errors.ts";
import type { Weights } from "../../learning/dense.ts";
import type { TensorFlow } from "../../learning/native/binding.ts";
import type { ImageGraph } from "./image-graph.ts";

const TYPES: Record<string, string> = { DT_FLOAT: "float32", DT_UINT8: "uint8" };

async function runOn(
  tf: TensorFlow,
  values: Float32Array | Uint8Array,
  shape: number[],
  predict: (pixels: Tensor) => Tensor | Promise<Tensor>,
): Promise<Weights> {
  tf.engine().startScope();
  try {
    // TensorFlow.js has no bytes: it takes 32-bit integers, and narrows them itself.
    const output = await predict(
      tf.tensor(values instanceof Uint8Array ? new Int32Array(values) : values, shape),
    );
    return { shape: output.shape, data: output.dataSync() as Float32Array };
  } finally {
    tf.engine().endScope();
  }
}

export async function openSavedModel(tf: TensorFlow, folder: string): Promise<ImageGraph> {
  const graphs = await tf.node.getMetaGraphsFromSavedModel(folder).catch((cause) => {
    throw new Error(`saved_model.pb cannot be read (${messageOf(cause)})`, { cause });
  });
  const signature = graphs.find(({ tags }) => String(tags) === "serve")?.signatureDefs
    .serving_default;
  if (!signature) throw new Error('it has no "serving_default" signature under the tag "serve"');
  const model = await tf.node.loadSavedModel(folder);
  const inputs = Object.entries(signature.inputs).map(([name, { tfDtype = "", shape = [] }]) => ({
    name,
    type: TYPES[tfDtype] ?? tfDtype,
    // These are protobuf messages, although they are declared as numbers.
    shape: (shape as unknown as { getSize(): number }[]).map((side) => side.getSize()),
  }));
  return {
    inputs,
    outputs: Object.keys(signature.outputs),
    run: (values, shape, output) =>
      runOn(tf, values, shape, (pixels) => {
        const outputs = model.predict(
          { [inputs[0]?.name as string]: pixels },
          {},
        ) as NamedTensorMap;
        return outputs[output] as Tensor;
      }),
    close: async () => model.dispose(),
  };
}

interface Signature {
  inputs?: Record<string, { name: string; dtype: string }>;
  outputs?: Record<string, { name: string }>;
}

export async function openGraphModel(tf: TensorFlow, folder: string): Promise<ImageGraph> {
  const model = await tf.loadGraphModel(tf.io.fileSystem(join(folder, "model.json")));
  const signature: Signature = model.modelSignature ?? {};
  const declared = Object.values(signature.inputs ?? {})[0]?.dtype ?? "";
  return {
    inputs: model.inputs.map(({ name, dtype, shape = [] }) => ({
      name,
      type: TYPES[declared] ?? dtype,
      shape,
    })),
    outputs: signature.outputs ? Object.keys(signature.outputs) : model.outputNodes,
    run: (values, shape, output) =>
      runOn(
        tf,
        values,
        shape,
        (pixels) =>
          model.executeAsync(
            pixels,
            signature.outputs?.[output]?.name ?? output,
          ) as Promise<Tensor>,
      ),
    close: async () => model.dispose(),
  };
}
