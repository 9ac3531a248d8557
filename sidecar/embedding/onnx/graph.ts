import proto, { type onnx as Onnx } from "onnx-proto";

export const INPUT_NAME = "pixels";

const { AttributeProto, ModelProto, TensorProto } = proto.onnx;
const { AttributeType } = AttributeProto;
export const { FLOAT, FLOAT16, INT8, UINT8 } = TensorProto.DataType;

/** ONNX Runtime's own operators, which are fused kernels on every device. */
const FUSED = "com.microsoft";
const FUSED_OPERATORS = ["FusedMatMul", "Gelu", "MatMulIntegerToFloat", "MultiHeadAttention"];

/** Numbers are integers unless they are marked. */
type Attributes = Record<string, number | number[] | { float: number }>;

/** Each method gives the name of the value that it adds. */
export interface Graph {
  /** A node's further outputs are named `<name>:1`, `<name>:2`. */
  node(operator: string, inputs: string[], attributes?: Attributes, outputs?: number): string;
  tensor(dataType: number, shape: number[], values: ArrayBufferView): string;
  integers(...values: number[]): string;
  /** Leaves out whatever the outputs do not need. */
  encode(inputShape: (number | "batch")[], outputs: Record<string, string>): Uint8Array;
}

export function createGraph(): Graph {
  const nodes: Onnx.INodeProto[] = [];
  const tensors: Onnx.ITensorProto[] = [];

  const node: Graph["node"] = (opType, input, attributes = {}, outputs = 1) => {
    const name = `${opType}_${nodes.length}`;
    nodes.push({
      name,
      opType,
      domain: FUSED_OPERATORS.includes(opType) ? FUSED : "",
      input,
      output: Array.from({ length: outputs }, (_, at) => (at ? `${name}:${at}` : name)),
      attribute: Object.entries(attributes).map(attributeOf),
    });
    return name;
  };

  const tensor: Graph["tensor"] = (dataType, dims, values) => {
    const name = `constant_${tensors.length}`;
    const rawData = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
    tensors.push({ name, dataType, dims, rawData });
    return name;
  };

  const encode: Graph["encode"] = (inputShape, outputs) => {
    const needed = new Set(Object.values(outputs));
    const isNeeded = ({ output }: Onnx.INodeProto) => output?.some((name) => needed.has(name));
    for (const each of nodes.toReversed()) {
      if (isNeeded(each)) for (const name of each.input ?? []) needed.add(name);
    }
    const named = Object.entries(outputs).map(([name, value]) => ({
      opType: "Identity",
      input: [value],
      output: [name],
    }));
    const dim = inputShape.map((size) =>
      size === "batch" ? { dimParam: size } : { dimValue: size },
    );
    return ModelProto.encode({
      irVersion: 8,
      opsetImport: [
        { domain: "", version: 17 },
        { domain: FUSED, version: 1 },
      ],
      graph: {
        name: "embedding",
        node: [...nodes.filter(isNeeded), ...named],
        initializer: tensors.filter(({ name }) => needed.has(name as string)),
        input: [{ name: INPUT_NAME, type: { tensorType: { elemType: UINT8, shape: { dim } } } }],
        output: Object.keys(outputs).map((name) => ({
          name,
          type: { tensorType: { elemType: FLOAT } },
        })),
      },
    }).finish();
  };

  const integers: Graph["integers"] = (...values) =>
    tensor(TensorProto.DataType.INT64, [values.length], BigInt64Array.from(values, BigInt));
  return { node, tensor, integers, encode };
}

function attributeOf([name, value]: [string, Attributes[string]]): Onnx.IAttributeProto {
  if (typeof value === "number") return { name, type: AttributeType.INT, i: value };
  if (Array.isArray(value)) return { name, type: AttributeType.INTS, ints: value };
  return { name, type: AttributeType.FLOAT, f: value.float };
}
