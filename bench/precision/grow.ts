import { availableParallelism } from "node:os";
import { Tensor } from "onnxruntime-node";
import { integer, openSmallGraph } from "../../sidecar/tokens/small-graph.ts";
import { type Product, productOf, seeded } from "./data.ts";

const NEIGHBOURS = 60;
const MIXED = 8;
const BATCH = 256;

const GRAPH = [
  { opType: "MatMul", input: ["rows", "columns"], output: ["scores"] },
  {
    opType: "TopK",
    input: ["scores"],
    output: ["best", "nearest"],
    attribute: [integer("k", NEIGHBOURS)],
  },
];

async function neighboursOf(products: Product[], dims: number): Promise<Uint32Array> {
  const session = await openSmallGraph(GRAPH, ["rows", "columns"], availableParallelism());
  const { length } = products;
  const [rows, columns] = [new Float32Array(length * dims), new Float32Array(length * dims)];
  for (const [row, { vector }] of products.entries()) {
    rows.set(vector, row * dims);
    for (const [column, value] of vector.entries()) columns[column * length + row] = value;
  }
  const found = new Uint32Array(length * NEIGHBOURS);
  for (let from = 0; from < length; from += BATCH) {
    const batch = rows.slice(from * dims, (from + BATCH) * dims);
    const { nearest } = await session.run({
      rows: new Tensor(batch, [batch.length / dims, dims]),
      columns: new Tensor(columns, [dims, length]),
    });
    found.set(Array.from(nearest?.data as BigInt64Array, Number), from * NEIGHBOURS);
  }
  await session.release();
  return found;
}

/** Adds mixtures, at random weights, of 8 of a real vector's 60 nearest neighbours. */
export async function grow(real: Product[], size: number): Promise<Product[]> {
  if (size <= real.length) return real.slice(0, size);
  const dims = real[0]?.vector.length ?? 0;
  const neighbours = await neighboursOf(real, dims);
  const random = seeded(2);
  const below = (count: number): number => Math.floor(random() * count);
  const added = Array.from({ length: size - real.length }, (_, at) => {
    const mixture = new Float32Array(dims);
    const around = below(real.length) * NEIGHBOURS;
    for (let part = 0; part < MIXED; part++) {
      const { vector } = real[neighbours[around + below(NEIGHBOURS)] as number] as Product;
      const weight = -Math.log(1 - random());
      for (let column = 0; column < dims; column++)
        mixture[column] = (mixture[column] as number) + weight * (vector[column] as number);
    }
    return productOf(1e6 + at, mixture, random());
  });
  return [...real, ...added];
}
