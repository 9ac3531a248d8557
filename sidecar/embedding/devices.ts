import { readDinov2 } from "./models/dinov2.ts";
import { type Network, type PatchHead, withPatchHead } from "./models/network.ts";
import type { Device, Session } from "./runtime.ts";

export type OpenSession = (network: Network, device: Device) => Promise<Session>;

export interface LoadRequest {
  folder: string;
  patchHead?: PatchHead;
  device: Device;
  /** Refuses a GPU that is slower than the CPU, which is how a software adapter shows itself. */
  mustBeatCpu: boolean;
}

const MIN_COSINE_TO_CPU = 0.999;
const TRIAL_IMAGES = 4;

/** Finds out that a device is missing before any weights are read. */
const ONE_PIXEL_NETWORK: Network = {
  inputSize: 1,
  dims: 3,
  apply: (ops, pixels) => ({ vector: ops.gelu(ops.patches(pixels, 1, 1)) }),
};

/** A GPU is accepted only once it has given the same vectors as the CPU. */
export async function loadOnDevice(request: LoadRequest, open: OpenSession): Promise<Session> {
  const { folder, patchHead, device, mustBeatCpu } = request;
  const read = async (): Promise<Network> => withPatchHead(await readDinov2(folder), patchHead);
  if (device === "cpu") return open(await read(), device);

  await (await open(ONE_PIXEL_NETWORK, device)).close();
  const network = await read();
  const gpu = await open(network, device);
  const onGpu = await trial(gpu, network.inputSize);
  const cpu = await open(network, "cpu");
  const onCpu = await trial(cpu, network.inputSize);
  await cpu.close();

  const cosine = Math.min(...onCpu.vectors.map((vector, i) => dot(vector, onGpu.vectors[i])));
  if (cosine < MIN_COSINE_TO_CPU) {
    throw new Error(`its vectors differ from the CPU's (cosine ${cosine.toFixed(4)})`);
  }
  if (mustBeatCpu && onGpu.elapsedMs > onCpu.elapsedMs)
    throw new Error("it is slower than the CPU");
  return gpu;
}

async function trial(
  session: Session,
  size: number,
): Promise<{ vectors: Float32Array[]; elapsedMs: number }> {
  const images = Array.from({ length: TRIAL_IMAGES }, (_, image) =>
    new Uint8Array(size * size * 3).map((_, index) => (index * (image + 1)) >> 2),
  );
  // The first run compiles kernels.
  await session.run(images);
  const start = performance.now();
  const vectors = (await session.run(images)).map(({ vector }) => vector);
  return { vectors, elapsedMs: performance.now() - start };
}

function dot(left: Float32Array, right?: Float32Array): number {
  return left.reduce((sum, value, index) => sum + value * (right?.[index] ?? 0), 0);
}
