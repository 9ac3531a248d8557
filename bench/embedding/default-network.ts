import { readFile } from "node:fs/promises";
import { defaultModel } from "../../sidecar/embedding/default-model.ts";
import { locate } from "../../sidecar/embedding/model-source.ts";
import { readTransformer } from "../../sidecar/embedding/models/checkpoint.ts";
import type { Network } from "../../sidecar/embedding/models/network.ts";
import { hubFromEnvironment } from "../../sidecar/embedding/sources/hub.ts";
import { decodeImage } from "../../sidecar/images/decoder.ts";
import type { Picture } from "../../sidecar/images/picture.ts";
import { readSettings } from "../../sidecar/settings.ts";

const { cacheDir, images } = readSettings(process.env);

export async function defaultFolder(): Promise<string> {
  const hub = { ...hubFromEnvironment(), cacheDir };
  return (await locate(defaultModel, hub, new AbortController().signal)).folder;
}

export const readDefaultNetwork = async (): Promise<Network> =>
  readTransformer(await defaultFolder(), defaultModel);

export const pictureOf = async (photo: string | Buffer): Promise<Picture> =>
  decodeImage(typeof photo === "string" ? await readFile(photo) : photo, {
    size: defaultModel.inputSize,
    maxPixels: images.maxPixels,
  });
