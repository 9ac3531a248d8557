import { dot } from "../../learning/dense.ts";
import { laneCount } from "../onnx/lanes.ts";
import type { Candidate, Precision } from "../runtime.ts";
import type { Worker } from "../worker.ts";

/**
 * A search waits for the running batch, so on a CPU that is small. Each of int8's lanes gets two
 * images, which halves the time that they stand idle between batches.
 */
export function batchSizeOf({ device, precision }: Candidate): number {
  if (precision === "int8") return 2 * laneCount();
  return { cpu: 2, webgpu: 64, cuda: 128 }[device];
}

const MIN_COSINE: Record<Precision, number> = { float32: 0.999, float16: 0.99, int8: 0.99 };
/** A GPU picks other kernels for other sizes, so there a batch is only held to `MIN_COSINE`. */
const MIN_COSINE_IN_CPU_BATCH = 0.99999;
const TIMED_RUNS = { least: 2, most: 8, untilMs: 300 };

export class Unfaithful extends Error {}

export async function vectorsOf(worker: Worker, images: Uint8Array[]): Promise<number[][]> {
  const vectors: number[][] = [];
  for (const image of images)
    vectors.push(...(await worker.call("run", [image])).map(({ vector }) => [...vector]));
  return vectors;
}

function worstCosine(vectors: ArrayLike<number>[], reference: number[][]): number {
  const cosines = vectors.map((vector, row) => dot(vector, reference[row] ?? []) || 0);
  return Math.min(1, ...cosines);
}

const filled = <T>(items: T[], length: number): T[] =>
  Array.from({ length }, (_, at) => items[at % items.length] as T);

/** As in a dynamically quantised export, which measures one range for the whole batch. */
export async function dependsOnBatch(
  { device, precision }: Candidate,
  worker: Worker,
  images: Uint8Array[],
  alone: number[][],
  batchSize: number,
): Promise<boolean> {
  const count = Math.ceil(images.length / batchSize) * batchSize;
  const waiting = filled(images, count);
  const together: Float32Array[] = [];
  while (waiting.length > 0) {
    const embeddings = await worker.call("run", waiting.splice(0, batchSize));
    together.push(...embeddings.map(({ vector }) => vector));
  }
  const least = device === "cpu" ? MIN_COSINE_IN_CPU_BATCH : MIN_COSINE[precision];
  return worstCosine(together, filled(alone, count)) < least;
}

/** Gives the worst cosine, or throws if that is too low. */
export function checkParity(
  { precision }: Candidate,
  vectors: number[][],
  reference: number[][],
): number {
  const worst = worstCosine(vectors, reference);
  if (worst >= MIN_COSINE[precision]) return worst;
  throw new Unfaithful(
    `its vectors differ from those of float32 on the CPU (cosine ${worst.toFixed(4)})`,
  );
}

export interface Speed {
  imagesASecond: number;
  batchSize: number;
}

/** Takes the best run: the first compiles kernels, and other work on the machine only ever slows one. */
export async function measureSpeed(
  worker: Worker,
  images: Uint8Array[],
  batchSize: number,
): Promise<Speed> {
  const batch = filled(images, batchSize);
  const { least, most, untilMs } = TIMED_RUNS;
  const begun = performance.now();
  const times: number[] = [];
  try {
    while (times.length < least || (times.length < most && performance.now() - begun < untilMs)) {
      const start = performance.now();
      await worker.call("run", batch);
      times.push(performance.now() - start);
    }
  } catch (error) {
    // A small GPU may yet have room for half as many.
    if (batchSize > 1) return measureSpeed(worker, images, batchSize >> 1);
    throw error;
  }
  return {
    imagesASecond: Number(((batchSize * 1000) / Math.min(...times)).toPrecision(3)),
    batchSize,
  };
}
