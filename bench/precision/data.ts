/** Reads the data sets, as unit vectors. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { rowsOf, unitVector } from "../../sidecar/tokens/vectors.ts";

const UNSEEN = 500;
export const KINDS = 10;

export interface Product {
  id: string;
  vector: Float32Array;
  /** One of ten, which goes with how the product looks. */
  kind: number;
  /** From 0 to 99, by chance. */
  lot: number;
}

export interface DataSet {
  name: string;
  products: Product[];
  /** Never indexed, and never shown to the tuner. */
  unseen: Product[];
}

export function seeded(seed: number): () => number {
  const random = xoroshiro128plus(seed);
  return () => uniformFloat64(random);
}

/** With no label, a product's kind is the largest of its first ten values. */
export function productOf(id: number, values: Float32Array, lot: number, label?: number): Product {
  const vector = unitVector([...values], values.length, `vector ${id}`);
  const kind = label ?? vector.indexOf(Math.max(...vector.subarray(0, KINDS)));
  return { id: `${id}`, vector, kind, lot: Math.floor(100 * lot) };
}

function split(name: string, rows: Float32Array[], labels?: Uint8Array): DataSet {
  const random = seeded(1);
  const all = rows.map((row, at) => productOf(at, row, random(), labels?.[at]));
  const step = Math.floor(all.length / UNSEEN);
  const isUnseen = (_: Product, at: number): boolean => at % step === 0 && at / step < UNSEEN;
  return {
    name,
    products: all.filter((each, at) => !isUnseen(each, at)),
    unseen: all.filter(isUnseen),
  };
}

function fromHalf(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const size = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  return bits >> 15 ? -size : size;
}

export function readNpy(file: string): DataSet {
  const bytes = readFileSync(file);
  const start = 10 + bytes.readUInt16LE(8);
  const header = /'<f2', 'fortran_order': False, 'shape': \(\d+, (\d+)\)/;
  const dims = Number(header.exec(bytes.toString("latin1", 10, start))?.[1]);
  if (!dims) throw new Error(`${file} is not a matrix of float16 in NumPy's format 1`);
  const halves = new Uint16Array(new Uint8Array(bytes.subarray(start)).buffer);
  return split("product photos", rowsOf(Float32Array.from(halves, fromHalf), dims));
}

export function readFashionMnist(folder: string): DataSet {
  const read = (name: string): Buffer =>
    gunzipSync(readFileSync(join(folder, `train-${name}-ubyte.gz`)));
  const pixels = new Float32Array(read("images-idx3").subarray(16));
  return split("Fashion-MNIST", rowsOf(pixels, 28 * 28), read("labels-idx1").subarray(8));
}
