import { availableParallelism } from "node:os";
import { Tensor } from "onnxruntime-node";
import { type Operation, openSmallGraph } from "../../sidecar/tokens/small-graph.ts";

const PRODUCTS_A_BATCH = 2 ** 25;

type Holder = { vector: Float32Array };

function matrixOf(rows: Holder[]): Tensor {
  const dims = rows[0]?.vector.length ?? 0;
  const values = new Float32Array(rows.length * dims);
  for (const [row, { vector }] of rows.entries()) values.set(vector, row * dims);
  return new Tensor(values, [rows.length, dims]);
}

/** For each query, the nearest `count` by brute force in float32. */
export async function nearestAmong<Product extends Holder>(
  products: Product[],
  queries: Holder[],
  count: number,
): Promise<Product[][]> {
  const k = Math.min(count, products.length);
  const graph: Operation[] = [
    {
      opType: "Gemm",
      input: ["rows", "all", "zero"],
      output: ["scores"],
      attributes: { transB: 1 },
    },
    { opType: "TopK", input: ["scores"], output: ["best", "nearest"], attributes: { k } },
  ];
  const session = await openSmallGraph(graph, ["rows", "all", "zero"], availableParallelism());
  const fixed = { all: matrixOf(products), zero: new Tensor(new Float32Array(1)) };
  const size = Math.ceil(PRODUCTS_A_BATCH / products.length);
  const found: Product[][] = [];
  for (let from = 0; from < queries.length; from += size) {
    const rows = matrixOf(queries.slice(from, from + size));
    const { nearest } = await session.run({ rows, ...fixed }, ["nearest"]);
    const all = Array.from(nearest?.data as BigInt64Array, (at) => products[Number(at)] as Product);
    for (let at = 0; at < all.length; at += k) found.push(all.slice(at, at + k));
  }
  await session.release();
  return found;
}
