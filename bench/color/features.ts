/** Embeds the training photos once. Their patch features are too large for memory, so they stay on disk. */
import { existsSync, mkdirSync, openSync, readSync, renameSync, writeSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import pMap, { pMapIterable } from "p-map";
import { type Samples, samplesOf } from "../../sidecar/color/samples.ts";
import { defaultModel } from "../../sidecar/embedding/default-model.ts";
import { openOnnxSession } from "../../sidecar/embedding/onnx/session.ts";
import { decodeImage } from "../../sidecar/images/decoder.ts";
import type { Picture } from "../../sidecar/images/picture.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { readDefaultNetwork } from "../embedding/default-network.ts";
import type { LabelledPhoto } from "./labelled-photos.ts";

export const PATCHES_A_SIDE = 16;
export const PATCHES = PATCHES_A_SIDE ** 2;
export const { dims: DIMS } = defaultModel;
/** Features are kept as 16-bit multiples of this. */
const STEP = 1 / 512;

export interface Studied extends LabelledPhoto {
  samples: Samples;
  vector: Float32Array;
  /** Writes `PATCHES * DIMS` numbers. */
  readPatches(into: Float32Array): void;
}

const { images } = readSettings(process.env);

export const pictureOf = async ({ file, made }: LabelledPhoto): Promise<Picture> =>
  decodeImage(await (made?.() ?? readFile(file)), {
    size: defaultModel.inputSize,
    maxPixels: images.maxPixels,
  });

/** Each photo's numbers go at the place of its line. */
async function embedInto(stem: string, photos: LabelledPhoto[]): Promise<void> {
  const session = await openOnnxSession(await readDefaultNetwork(), "cpu");
  const [tokens, vectors] = [openSync(`${stem}.tok`, "w"), openSync(`${stem}.part`, "w")];
  const decode = async (photo: LabelledPhoto) => ({
    line: photo.line,
    picture: await pictureOf(photo),
  });
  for await (const { line, picture } of pMapIterable(photos, decode, { concurrency: 2 })) {
    for (const { vector, patches = [] } of await session.run([picture.pixels])) {
      const steps = new Int16Array(
        new Float32Array(patches).map((value) => Math.round(value / STEP)),
      );
      writeSync(tokens, steps, 0, steps.byteLength, line * steps.byteLength);
      writeSync(vectors, vector, 0, vector.byteLength, line * vector.byteLength);
    }
  }
  await session.close();
  renameSync(`${stem}.part`, `${stem}.vec`);
}

/** Keeps its files at `stem`. What an earlier run has left there is used again. */
export async function study(photos: LabelledPhoto[], stem: string): Promise<Studied[]> {
  mkdirSync(dirname(stem), { recursive: true });
  if (!existsSync(`${stem}.vec`)) await embedInto(stem, photos);
  const [tokens, vectors] = [openSync(`${stem}.tok`, "r"), openSync(`${stem}.vec`, "r")];
  const steps = new Int16Array(PATCHES * DIMS);

  async function studyOne(photo: LabelledPhoto): Promise<Studied> {
    const vector = new Float32Array(DIMS);
    readSync(vectors, vector, { position: photo.line * vector.byteLength });
    function readPatches(into: Float32Array): void {
      readSync(tokens, steps, { position: photo.line * steps.byteLength });
      for (let at = 0; at < steps.length; at++) into[at] = (steps[at] as number) * STEP;
    }
    return { ...photo, vector, readPatches, samples: samplesOf(await pictureOf(photo)) };
  }
  return pMap(photos, studyOne, { concurrency: 4 });
}
