import proto, { type onnx as Onnx } from "onnx-proto";
import type { Network, Operations } from "../models/network.ts";

export const INPUT_NAME = "pixels";

const { AttributeProto, ModelProto, TensorProto } = proto.onnx;
const { FLOAT, INT64, UINT8 } = TensorProto.DataType;
const { AttributeType } = AttributeProto;

/** ONNX Runtime's own operators, which are fused kernels on every device. */
const FUSED = "com.microsoft";

/** The graph's outputs go by their keys in `Outputs`. */
export function emitOnnx(network: Network): Uint8Array {
  const graph: Graph = { node: [], initializer: [] };
  const outputs = Object.entries(network.apply(graphOperations(graph), INPUT_NAME));
  const named = outputs.map(([name, value]) => ({
    opType: "Identity",
    input: [value],
    output: [name],
  }));
  const { inputSize } = network;
  return ModelProto.encode({
    irVersion: 8,
    opsetImport: [
      { domain: "", version: 17 },
      { domain: FUSED, version: 1 },
    ],
    graph: {
      name: "embedding",
      node: [...graph.node, ...named],
      initializer: graph.initializer,
      input: [batchOf(INPUT_NAME, UINT8, [inputSize, inputSize, 3])],
      output: outputs.map(([name]) => ({ name, type: { tensorType: { elemType: FLOAT } } })),
    },
  }).finish();
}

interface Graph {
  node: Onnx.INodeProto[];
  initializer: Onnx.ITensorProto[];
}

function graphOperations(graph: Graph): Operations<string> {
  function node(opType: string, input: string[], attribute?: Onnx.IAttributeProto, domain = "") {
    const name = `${opType}_${graph.node.length}`;
    graph.node.push({
      name,
      opType,
      domain,
      input,
      output: [name],
      attribute: attribute && [attribute],
    });
    return name;
  }
  function initializer(dataType: number, dims: number[], values: ArrayBufferView): string {
    const name = `constant_${graph.initializer.length}`;
    const rawData = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
    graph.initializer.push({ name, dataType, dims, rawData });
    return name;
  }
  const integers = (...values: number[]) =>
    initializer(INT64, [values.length], BigInt64Array.from(values, BigInt));
  const constant: Operations<string>["constant"] = ({ shape, data }) =>
    initializer(FLOAT, shape, data);

  return {
    constant,
    patches(pixels, size, patch) {
      const side = size / patch;
      const floats = node("Cast", [pixels], { name: "to", type: AttributeType.INT, i: FLOAT });
      const strips = node("Reshape", [floats, integers(0, side, patch, side, patch * 3)]);
      const order = { name: "perm", type: AttributeType.INTS, ints: [0, 1, 3, 2, 4] };
      const squares = node("Transpose", [strips], order);
      return node("Reshape", [squares, integers(0, side * side, patch * patch * 3)]);
    },
    prependZeroToken: (tokens) => node("Pad", [tokens, integers(0, 1, 0, 0, 0, 0)]),
    firstToken: (tokens) => node("Slice", [tokens, integers(0), integers(1), integers(1)]),
    add: (left, right) => node("Add", [left, right]),
    matMul: (tokens, matrix) => node("MatMul", [tokens, constant(matrix)]),
    layerNorm(tokens, scale, shift, epsilon) {
      const attribute = { name: "epsilon", type: AttributeType.FLOAT, f: epsilon };
      return node("LayerNormalization", [tokens, constant(scale), constant(shift)], attribute);
    },
    attention(query, key, value, heads) {
      const attribute = { name: "num_heads", type: AttributeType.INT, i: heads };
      return node("MultiHeadAttention", [query, key, value], attribute, FUSED);
    },
    gelu: (tokens) => node("Gelu", [tokens], undefined, FUSED),
  };
}

function batchOf(name: string, elemType: number, shape: number[]): Onnx.IValueInfoProto {
  const dim = [{ dimParam: "batch" }, ...shape.map((dimValue) => ({ dimValue }))];
  return { name, type: { tensorType: { elemType, shape: { dim } } } };
}
