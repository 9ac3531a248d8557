import type { Logger } from "pino";
import { LookalikeError, messageOf } from "../errors.ts";
import type { Settings } from "../settings.ts";
import type { Priority, TimedEmbedding } from "./batcher.ts";
import { defaultModel } from "./default-model.ts";
import { type ImageSide, startImageSide } from "./image-side.ts";
import type { ModelInfo } from "./model-info.ts";
import { type HubAccess, type Located, locate } from "./model-source.ts";
import type { PatchHead } from "./models/network.ts";
import { resolvePath } from "./resolve.ts";
import type { Embedding } from "./runtime.ts";
import { contestFor } from "./selection/contest.ts";
import { hubFromEnvironment } from "./sources/hub.ts";
import { startTextSide } from "./text-side.ts";

export type { Embedding, ModelInfo, Priority };

export interface Embedder extends Pick<ImageSide, "status" | "ready" | "queued"> {
  readonly model: ModelInfo;
  /** Takes `inputSize * inputSize * 3` RGB bytes, decoded with the model's `fit`. */
  embed(pixels: Uint8Array, priority: Priority): Promise<TimedEmbedding>;
  /** Of unit length. Rejects with `invalid_clause` when the model has no text side. */
  embedText(text: string): Promise<Float32Array>;
  /** What still waits is rejected, with the reason. */
  close(reason?: string): Promise<void>;
}

export interface EmbedderOptions {
  model: Settings["model"];
  cacheDir: string;
  /** By the id of the model whose patches each was trained on. */
  patchHeads?: Record<string, PatchHead>;
  log: Logger;
  onDownload?: (done: number, total: number) => void;
}

export const hubAccess = ({ cacheDir, onDownload }: EmbedderOptions): HubAccess => ({
  ...hubFromEnvironment(),
  cacheDir,
  onProgress: onDownload,
});

/** A folder that cannot be read is a wrong setting: without its weights the model has no id. */
export async function configuredModel(options: EmbedderOptions): Promise<ModelInfo> {
  const { model, log } = options;
  if (!model.dir) return defaultModel;
  const { signal } = new AbortController();
  return resolvePath(model.dir, { hub: hubAccess(options), log, signal }).catch((cause) => {
    throw new LookalikeError("invalid_settings", `LOOKALIKE_MODEL_DIR: ${messageOf(cause)}`, {
      cause,
    });
  });
}

/** The model of the settings. Resolves once its id is known: downloading and loading go on in the background. */
export async function createEmbedder(options: EmbedderOptions): Promise<Embedder> {
  const model = await configuredModel(options);
  return startEmbedder(model, options);
}

/** Copies of one model share its id, so any whose files are whole will do. Otherwise the first says why. */
async function locateAny(
  copies: Iterable<ModelInfo>,
  hub: HubAccess,
  signal: AbortSignal,
): Promise<Located> {
  const failures: unknown[] = [];
  for (const copy of copies) {
    try {
      return await locate(copy, hub, signal);
    } catch (error) {
      failures.push(error);
    }
  }
  throw failures[0];
}

/** `copies` gives every place where the model's files have been seen. */
export function startEmbedder(
  model: ModelInfo,
  options: EmbedderOptions,
  copies: () => Iterable<ModelInfo> = () => [model],
): Embedder {
  const { cacheDir, log } = options;
  const hub = hubAccess(options);
  const patchHead = options.patchHeads?.[model.id];
  const find = (signal: AbortSignal) => locateAny(copies(), hub, signal);
  const images = startImageSide(model, {
    forced: options.model,
    log,
    contestOf: async (candidates, signal) =>
      contestFor(model, await find(signal), candidates, { cacheDir, patchHead, log, signal }),
  });
  const texts = model.text && startTextSide(model, find, log);
  const imageBytes = model.inputSize ** 2 * 3;

  return {
    ...images,
    model,
    async embed(pixels, priority) {
      // Checked here, or one wrong image would fail its whole batch.
      if (pixels.length !== imageBytes) {
        throw new RangeError(`Expected ${imageBytes} bytes of pixels, got ${pixels.length}`);
      }
      return images.embed(pixels, priority);
    },
    async embedText(text) {
      if (texts) return texts.embed(text);
      throw new LookalikeError(
        "invalid_clause",
        `[text] needs a model with a text side, such as CLIP or SigLIP, and ${model.name} has none`,
      );
    },
    async close(reason = "Lookalike is shutting down") {
      await Promise.all([images.close(reason), texts?.close(reason)]);
    },
  };
}
