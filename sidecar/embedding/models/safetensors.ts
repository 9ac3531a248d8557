import { z } from "zod";
import type { Weights } from "../../learning/dense.ts";

/** Gives a copy of the named tensor as float32, after checking its shape. */
export type Checkpoint = (name: string, shape: number[]) => Weights;

interface Shard {
  header: Record<string, unknown>;
  body: Buffer;
}

const LENGTH_BYTES = 8;

const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(z.int()),
  data_offsets: z.tuple([z.int(), z.int()]),
});

const DECODERS: Record<string, (bytes: ArrayBuffer) => Float32Array> = {
  F32: (bytes) => new Float32Array(bytes),
  F16: (bytes) => Float32Array.from(new Uint16Array(bytes), fromFloat16),
  BF16: (bytes) =>
    new Float32Array(Uint32Array.from(new Uint16Array(bytes), (bits) => bits << 16).buffer),
};

/** `prefix` is what a checkpoint that was saved with a task head puts before each name. */
export function openSafetensors(files: Buffer[], prefix: string): Checkpoint {
  const shards = files.map(split);
  return (name, shape) => {
    const entryIn = ({ header }: Shard) => header[name] ?? header[prefix + name];
    const shard = shards.find(entryIn);
    const { data: entry } = entrySchema.safeParse(shard && entryIn(shard));
    if (!shard || !entry) throw new Error(`the weights have no tensor ${name}`);
    if (String(entry.shape) !== String(shape)) {
      throw new Error(`${name} has shape [${entry.shape}], but the config implies [${shape}]`);
    }
    const decode = DECODERS[entry.dtype];
    if (!decode) throw new Error(`${name} is ${entry.dtype}; expected F32, F16 or BF16`);
    const [start, end] = entry.data_offsets;
    if (end > shard.body.length) throw new Error("the weights file is truncated");
    const valueBytes = entry.dtype === "F32" ? 4 : 2;
    if (start < 0 || end - start !== shape.reduce((bytes, side) => bytes * side, valueBytes)) {
      throw new Error(`${name} has too many or too few bytes for its shape`);
    }
    return { shape, data: decode(new Uint8Array(shard.body.subarray(start, end)).buffer) };
  };
}

function split(file: Buffer): Shard {
  try {
    const bodyStart = LENGTH_BYTES + Number(file.readBigUInt64LE());
    const header = JSON.parse(file.toString("utf8", LENGTH_BYTES, bodyStart));
    return { header: { ...header }, body: file.subarray(bodyStart) };
  } catch (cause) {
    throw new Error("the weights are not a safetensors file (a Git LFS pointer, perhaps)", {
      cause,
    });
  }
}

function fromFloat16(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 0x400;
  if (exponent === 0) return sign * fraction * 2 ** -14;
  if (exponent === 0x1f) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (1 + fraction) * 2 ** (exponent - 15);
}
