import proto, { type onnx as Onnx } from "onnx-proto";
import { InferenceSession } from "onnxruntime-node";

const { AttributeProto, ModelProto, TensorProto } = proto.onnx;
const { FLOAT, INT64 } = TensorProto.DataType;

export const integer = (name: string, i: number): Onnx.IAttributeProto => ({
  name,
  type: AttributeProto.AttributeType.INT,
  i,
});

/** A few ONNX operators from float matrices to the indices named `nearest`. */
export function openSmallGraph(
  node: Onnx.INodeProto[],
  inputs: string[],
  threads: number,
): Promise<InferenceSession> {
  const typed = (name: string, elemType: number) => ({ name, type: { tensorType: { elemType } } });
  const input = inputs.map((name) => typed(name, FLOAT));
  const model = ModelProto.encode({
    irVersion: 8,
    opsetImport: [{ domain: "", version: 9 }],
    graph: { name: "small", node, input, output: [typed("nearest", INT64)] },
  });
  return InferenceSession.create(model.finish(), { intraOpNumThreads: threads });
}
