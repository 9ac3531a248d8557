import { LookalikeError } from "../errors.ts";
import type { Device } from "./runtime.ts";
import { modelUnavailable } from "./supervisor.ts";
import type { Worker } from "./worker.ts";

export type Priority = "search" | "index";
export type Embed = (pixels: Uint8Array, priority: Priority) => Promise<Float32Array>;

/** A search waits for the batch that is running, so on a CPU it is as small as throughput allows. */
export const BATCH_SIZES: Record<Device, number> = { cpu: 2, webgpu: 32, cuda: 32 };
export const QUEUE_LIMITS: Record<Priority, number> = { search: 128, index: 2048 };

interface Waiting {
  pixels: Uint8Array;
  resolve(vector: Float32Array): void;
  reject(error: Error): void;
}

/** Never waits to fill a batch: what arrives while one runs makes up the next. */
export function createBatcher(nextWorker: () => Promise<Pick<Worker, "device" | "run">>): Embed {
  const queues: Record<Priority, Waiting[]> = { search: [], index: [] };
  let draining = false;

  async function runBatch(): Promise<void> {
    let batch: Waiting[] | undefined;
    try {
      const worker = await nextWorker();
      // Searches are not padded out with indexing, which would only delay them.
      const queue = queues.search.length > 0 ? queues.search : queues.index;
      batch = queue.splice(0, BATCH_SIZES[worker.device]);
      const vectors = await worker.run(batch.map(({ pixels }) => pixels));
      for (const [index, waiting] of batch.entries())
        waiting.resolve(vectors[index] as Float32Array);
    } catch (error) {
      // A failed batch costs only itself. With no worker at all, nobody can be served.
      const failed = batch ?? [...queues.search.splice(0), ...queues.index.splice(0)];
      for (const waiting of failed) waiting.reject(modelUnavailable(error));
    }
  }

  async function drain(): Promise<void> {
    draining = true;
    while (queues.search.length + queues.index.length > 0) await runBatch();
    draining = false;
  }

  return (pixels, priority) =>
    new Promise((resolve, reject) => {
      const limit = QUEUE_LIMITS[priority];
      if (queues[priority].length >= limit) {
        const message = `${limit} images are already in the model's ${priority} queue; try again shortly`;
        throw new LookalikeError("overloaded", message);
      }
      queues[priority].push({ pixels, resolve, reject });
      if (!draining) void drain();
    });
}
