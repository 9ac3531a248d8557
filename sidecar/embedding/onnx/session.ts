import { InferenceSession, Tensor } from "onnxruntime-node";
import type { Network } from "../models/network.ts";
import { type Device, type Embedding, embeddingsOf, type Session } from "../runtime.ts";
import { readCalibrations } from "./calibration.ts";
import { type Arithmetic, emitOnnx, INPUT_NAME } from "./emitter.ts";
import { laneCount, openLanes, type Results } from "./lanes.ts";
import type { Precision } from "./precisions.ts";
import { signedProductsSaturate } from "./saturation.ts";
import { sessionOptions, threadCount } from "./session-options.ts";

export interface OnnxOptions {
  /** One of `onnxPrecisions`. The default is float32. */
  precision?: Precision;
  /** Names the calibration that int8 needs. */
  modelId?: string;
  threads?: number;
}

export async function openOnnxSession(
  network: Network,
  device: Device,
  { precision = "float32", modelId = "", threads }: OnnxOptions = {},
): Promise<Session> {
  const arithmetic = precision === "int8" ? readCalibrations()[modelId] : precision;
  if (!arithmetic) throw new Error(`the model ${modelId} has no calibration for int8`);
  return openGraph(network, arithmetic, device, threads);
}

export async function openGraph(
  network: Network,
  arithmetic: Arithmetic,
  device: Device,
  threads = threadCount(),
): Promise<Session> {
  const graph = emitOnnx(network, arithmetic);
  // Taken out, so that the session does not keep the network's weights alive.
  const { inputSize } = network;
  const shapeOf = (images: number): number[] => [images, inputSize, inputSize, 3];

  const unsigned = typeof arithmetic !== "string" && (await signedProductsSaturate());
  const session = await InferenceSession.create(graph, sessionOptions(device, threads, unsigned));
  const onAllThreads: Session = {
    async run(images) {
      const pixels = new Tensor("uint8", Buffer.concat(images), shapeOf(images.length));
      return embeddingsIn(await session.run({ [INPUT_NAME]: pixels }), images.length);
    },
    close: () => session.release(),
  };
  if (typeof arithmetic === "string") return onAllThreads;

  const count = laneCount(threads);
  const options = sessionOptions(device, Math.floor(threads / count), unsigned);
  const lanes = await openLanes(graph, options, count).catch(async (error) => {
    await onAllThreads.close();
    throw error;
  });
  async function runOne(image: Uint8Array): Promise<Embedding[]> {
    // Posting a view would copy all of the batch's buffer.
    const pixels = { type: "uint8", data: new Uint8Array(image), dims: shapeOf(1) } as const;
    return embeddingsIn(await lanes.run({ [INPUT_NAME]: pixels }), 1);
  }
  return {
    // A shopper's photo comes alone, and in a lane it would leave the other cores idle.
    run: async (images) =>
      images.length === 1
        ? onAllThreads.run(images)
        : (await Promise.all(images.map(runOne))).flat(),
    close: async () => void (await Promise.all([lanes.close(), onAllThreads.close()])),
  };
}

const embeddingsIn = ({ vector, patches }: Results, images: number): Embedding[] =>
  embeddingsOf(images, {
    vector: vector?.data as Float32Array,
    patches: patches && { shape: [...patches.dims], data: patches.data as Float32Array },
  });
