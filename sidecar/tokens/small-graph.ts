import type { onnx as Onnx } from "onnx-proto";
import type { InferenceSession } from "onnxruntime-node";

/** An operator, with attributes that are whole numbers. */
export interface Operation {
  opType: string;
  input: string[];
  output: string[];
  attributes?: Record<string, number>;
}

/**
 * A few ONNX operators from float matrices to the floats `scores` and the indices `nearest`. The
 * runtime takes 40 MB, so it is loaded only now.
 */
export async function openSmallGraph(
  operations: Operation[],
  inputs: string[],
  threads: number,
): Promise<InferenceSession> {
  const { AttributeProto, ModelProto, TensorProto } = (await import("onnx-proto")).default.onnx;
  const { InferenceSession } = await import("onnxruntime-node");
  const { FLOAT, INT64 } = TensorProto.DataType;
  const type = AttributeProto.AttributeType.INT;
  const node = operations.map(
    ({ attributes = {}, ...rest }): Onnx.INodeProto => ({
      ...rest,
      attribute: Object.entries(attributes).map(([name, i]) => ({ name, type, i })),
    }),
  );
  const typed = (name: string, elemType: number) => ({ name, type: { tensorType: { elemType } } });
  const input = inputs.map((name) => typed(name, FLOAT));
  const output = [typed("scores", FLOAT), typed("nearest", INT64)];
  const model = ModelProto.encode({
    irVersion: 8,
    opsetImport: [{ domain: "", version: 9 }],
    graph: { name: "small", node, input, output },
  });
  return InferenceSession.create(model.finish(), { intraOpNumThreads: threads });
}
