export type Device = "cuda" | "webgpu" | "cpu";

/** A network loaded on a device. */
export interface Session {
  /** Gives one vector of unit length for each image. */
  run(images: Uint8Array[]): Promise<Float32Array[]>;
  close(): Promise<void>;
}

/** Cuts a batch's output into rows of unit length, each with a buffer of its own. */
export function unitRows(values: Float32Array, dims: number): Float32Array[] {
  return Array.from({ length: values.length / dims }, (_, index) => {
    const row = values.subarray(index * dims, (index + 1) * dims);
    const length = Math.hypot(...row);
    if (!Number.isFinite(length) || length === 0) throw new Error("the model gave no direction");
    return row.map((value) => value / length);
  });
}
