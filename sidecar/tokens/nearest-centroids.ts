/** Finds the nearest centroid of many vectors by one matrix product. Only child processes load it. */
import proto from "onnx-proto";
import { InferenceSession, Tensor } from "onnxruntime-node";
import { type Codebook, columnsOf } from "./codebook.ts";
import { rowsOf } from "./vectors.ts";

/** The products of one batch stay within a few megabytes. */
const PRODUCTS_A_BATCH = 2 ** 20;

const { AttributeProto, ModelProto, TensorProto } = proto.onnx;
const { FLOAT, INT64 } = TensorProto.DataType;

export type NearestCentroids = (
  codebook: Omit<Codebook, "id">,
  vectors: Float32Array[],
  position: number,
) => Promise<Uint32Array>;

/** The nearest centroid c to x has the greatest x·c - c·c / 2. */
function graph(): Uint8Array {
  const integer = (name: string, i: number) => ({
    name,
    type: AttributeProto.AttributeType.INT,
    i,
  });
  const typed = (elemType: number) => (name: string) => ({
    name,
    type: { tensorType: { elemType } },
  });
  const input = ["rows", "centroids", "offsets"];
  const node = [
    { opType: "Gemm", input, output: ["scores"], attribute: [integer("transB", 1)] },
    { opType: "ArgMax", input: ["scores"], output: ["nearest"], attribute: [integer("axis", 1)] },
  ];
  return ModelProto.encode({
    irVersion: 8,
    opsetImport: [{ domain: "", version: 17 }],
    graph: {
      name: "nearest",
      node,
      input: input.map(typed(FLOAT)),
      output: [typed(INT64)("nearest")],
    },
  }).finish();
}

function columns(rows: Float32Array[], { from, to }: { from: number; to: number }): Float32Array {
  const values = new Float32Array(rows.length * (to - from));
  let at = 0;
  for (const row of rows) {
    for (let column = from; column < to; column++) values[at++] = row[column] as number;
  }
  return values;
}

export async function openNearestCentroids(): Promise<NearestCentroids> {
  // One thread, which leaves the other cores to searches.
  const session = await InferenceSession.create(graph(), { intraOpNumThreads: 1 });
  return async (codebook, vectors, position) => {
    const span = columnsOf(codebook, position);
    const width = span.to - span.from;
    const own = columns(rowsOf(codebook.centroids, codebook.dims), span);
    const halves = Float32Array.from(rowsOf(own, width), (centroid) =>
      centroid.reduce((sum, value) => sum - (value * value) / 2, 0),
    );
    const fixed = { centroids: new Tensor(own, [codebook.k, width]), offsets: new Tensor(halves) };
    const found = new Uint32Array(vectors.length);
    const size = Math.ceil(PRODUCTS_A_BATCH / Math.max(codebook.k, width));
    for (let from = 0; from < vectors.length; from += size) {
      const batch = vectors.slice(from, from + size);
      const rows = new Tensor(columns(batch, span), [batch.length, width]);
      const { nearest } = await session.run({ rows, ...fixed });
      found.set(Array.from(nearest?.data as BigInt64Array, Number), from);
    }
    return found;
  };
}
