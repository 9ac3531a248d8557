import type { Weights } from "../learning/dense.ts";
import type { Precision } from "./onnx/precisions.ts";

export type Runtime = "onnx" | "tensorflow";
export type Device = "cuda" | "webgpu" | "cpu";
export type { Precision };

/** One way to run a model. */
export interface Candidate {
  runtime: Runtime;
  device: Device;
  precision: Precision;
}

export const onCpu = (runtime: Runtime): Candidate => ({
  runtime,
  device: "cpu",
  precision: "float32",
});

export interface Embedding {
  /** Of unit length. */
  vector: Float32Array;
  /** The patch head's numbers for each patch, row by row. Absent when there is no head. */
  patches?: Float32Array;
}

/** A network loaded on a device. */
export interface Session {
  run(images: Uint8Array[]): Promise<Embedding[]>;
  close(): Promise<void>;
}

/** Cuts a batch's outputs into those of each image. */
export function embeddingsOf(
  images: number,
  { vector, patches }: { vector: Float32Array; patches?: Weights },
): Embedding[] {
  const rowOf = (values: Float32Array, at: number): Float32Array =>
    values.subarray((at * values.length) / images, ((at + 1) * values.length) / images);
  return Array.from({ length: images }, (_, at) => {
    const row = rowOf(vector, at);
    const length = Math.hypot(...row);
    if (!Number.isFinite(length) || length === 0) throw new Error("the model gave no direction");
    return {
      vector: row.map((value) => value / length),
      patches: patches && rowOf(patches.data, at).slice(patches.shape.at(-1)),
    };
  });
}
