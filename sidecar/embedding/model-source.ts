import { basename, join, resolve } from "node:path";
import { LookalikeError, messageOf } from "../errors.ts";
import { sha256OfFile } from "./checksum.ts";
import { defaultModel, defaultRelease } from "./default-model.ts";
import { downloadRelease } from "./download.ts";
import { INPUT_SIZE, type ModelInfo, modelId, WEIGHTS_FILE } from "./model-info.ts";
import { readDinov2Config } from "./models/dinov2-config.ts";

export interface ModelSource {
  model: ModelInfo;
  /** Gives a folder whose weights are the ones that `model.id` stands for. */
  locate(signal: AbortSignal): Promise<string>;
}

const STALL_MS = 60_000;

export function hubSource(options: {
  endpoint: string;
  cacheDir: string;
  onProgress?: (done: number, total: number) => void;
}): ModelSource {
  return {
    model: defaultModel,
    locate: (signal) => downloadRelease(defaultRelease, { ...options, signal, stallMs: STALL_MS }),
  };
}

/** A folder that cannot be read is a wrong setting: without its weights the model has no id. */
export async function folderSource(dir: string): Promise<ModelSource> {
  const folder = resolve(dir);
  const currentId = async () => modelId(await sha256OfFile(join(folder, WEIGHTS_FILE)));
  const [config, id] = await Promise.all([readDinov2Config(folder), currentId()]).catch((cause) => {
    throw new LookalikeError("invalid_settings", `LOOKALIKE_MODEL_DIR: ${messageOf(cause)}`, {
      cause,
    });
  });
  const name = id === defaultModel.id ? defaultModel.name : basename(folder);
  return {
    model: { id, name, dims: config.hidden_size, inputSize: INPUT_SIZE },
    async locate() {
      if ((await currentId()) === id) return folder;
      throw new Error("the weights in LOOKALIKE_MODEL_DIR have changed; restart to use them");
    },
  };
}
