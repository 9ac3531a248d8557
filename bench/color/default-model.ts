import { writeFile } from "node:fs/promises";
import { program } from "commander";
import { describeColors } from "../../sidecar/color/description.ts";
import { thresholdFor } from "../../sidecar/color/evaluation.ts";
import { productIn } from "../../sidecar/color/find-product.ts";
import type { ColorModel } from "../../sidecar/color/model.ts";
import { DEFAULT_COLOR_FILE, formatColorFile } from "../../sidecar/color/model-file.ts";
import { sharpened, sharpnessFor } from "../../sidecar/color/training/calibration.ts";
import type { Example } from "../../sidecar/color/training/examples.ts";
import { fitLayers } from "../../sidecar/color/training/fit.ts";
import { judgeAll } from "../../sidecar/color/training/learn.ts";
import { defaultModel } from "../../sidecar/embedding/default-model.ts";
import { startTensorFlow } from "../../sidecar/learning/tensorflow.ts";
import { DIMS, type Studied, study } from "./features.ts";
import { flattened } from "./flatten.ts";
import { labelledPhotos, NAMES } from "./labelled-photos.ts";
import { headOutputs, trainPatchHead } from "./patch-head.ts";
import { scoresOf } from "./scores.ts";

const SEED = 1;
/** What the threshold gives on the catalogue's validation photos, whose labels are the hardest to match. */
const PRECISION = 0.9;
/** The few amateur photos stand for every floor and lamp. Outfits are mostly there for breadth. */
const COPIES = { catalogue: 1, outfits: 0.5, amateur: 6 };
const FLATTENED_ONE_IN = 2;
const SETS = Object.keys(COPIES) as (keyof typeof COPIES)[];

const [data = "", scratch = ""] = program
  .description("Trains codebooks/color.json. It never reads a test photo")
  .argument("<data>", `a folder that holds the data sets ${SETS.join(", ")}`)
  .argument("<scratch>", "a folder for 4 GB of features, which later runs use again")
  .parse().args;

const weighted = (photos: Studied[]): Studied[] =>
  photos.flatMap((photo) => {
    const copies = COPIES[photo.set as keyof typeof COPIES];
    return Array(Math.floor((photo.line + 1) * copies) - Math.floor(photo.line * copies)).fill(
      photo,
    );
  });

await startTensorFlow();
const photos: Studied[] = [];
for (const set of SETS) {
  photos.push(
    ...(await study(
      labelledPhotos(data, set).filter(({ part }) => part !== "test"),
      scratch,
    )),
  );
}
const training = photos.filter(({ part }) => part === "training");
const validation = photos.filter(({ part }) => part === "validation");
const head = await trainPatchHead(weighted(training), SEED);

async function trainModel(patches: Float32Array[], embedder?: string): Promise<ColorModel> {
  const described = new Map(
    photos.map((photo, at) => {
      const product = productIn(photo.samples, patches[at]);
      const flat = at % FLATTENED_ONE_IN === 0 ? flattened(product) : undefined;
      const versions = (flat ? [product, flat] : [product]).map((each) => ({
        colors: describeColors(each),
        vector: photo.vector,
      }));
      return [photo, { color: photo.color, group: photo.file, photos: versions }];
    }),
  );
  const inAllVersions = (photo: Studied): Example => described.get(photo) as Example;
  const examplesOf = (some: Studied[]): Example[] =>
    some.map(inAllVersions).map((example) => ({ ...example, photos: example.photos.slice(0, 1) }));
  async function fit(some: Studied[]): Promise<ColorModel> {
    const fitting = {
      examples: weighted(some).map(inAllVersions),
      names: NAMES,
      dims: embedder ? DIMS : 0,
      seed: SEED,
    };
    return { names: NAMES, threshold: 0, embedder, ...(await fitLayers(fitting)) };
  }

  const trial = await fit(training);
  const sharpness = sharpnessFor(trial, examplesOf(validation));
  const judged = SETS.map((name) =>
    judgeAll(sharpened(trial, sharpness), examplesOf(validation.filter(({ set }) => set === name))),
  );
  const threshold = thresholdFor(judged[0] ?? [], PRECISION) ?? PRECISION;
  console.log(
    `For ${embedder ?? "any embedder"}, on the validation photos, at a threshold of ${threshold}`,
  );
  console.table(
    Object.fromEntries(SETS.map((set, at) => [set, scoresOf(judged[at] ?? [], threshold)])),
  );
  // With both settled, the validation photos can teach too.
  return { ...sharpened(await fit(photos), sharpness), threshold };
}

const models = [await trainModel(headOutputs(head, photos), defaultModel.id), await trainModel([])];
const provenance = `seed ${SEED}, on labelled photos from ${SETS.join(", ")}`;
await writeFile(
  DEFAULT_COLOR_FILE,
  formatColorFile({ provenance, models, patch_heads: { [defaultModel.id]: head } }),
);
