import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { program } from "commander";
import { describeColors } from "../../sidecar/color/description.ts";
import { thresholdFor } from "../../sidecar/color/evaluation.ts";
import { type Product, productIn } from "../../sidecar/color/find-product.ts";
import type { ColorModel } from "../../sidecar/color/model.ts";
import { DEFAULT_COLOR_FILE, formatColorFile } from "../../sidecar/color/model-file.ts";
import { sharpened, sharpnessFor } from "../../sidecar/color/training/calibration.ts";
import type { Example } from "../../sidecar/color/training/examples.ts";
import { fitLayers } from "../../sidecar/color/training/fit.ts";
import { judgeAll } from "../../sidecar/color/training/learn.ts";
import { defaultModel } from "../../sidecar/embedding/default-model.ts";
import { startTensorFlow } from "../../sidecar/learning/tensorflow.ts";
import { DIMS, type Studied, study } from "./features.ts";
import { bleached, flattened } from "./flatten.ts";
import { type LabelledPhoto, NAMES, photosToLearnFrom } from "./labelled-photos.ts";
import { headOutputs, trainPatchHead } from "./patch-head.ts";
import { retake } from "./retake.ts";
import { scoresOf } from "./scores.ts";
import { swatchesFrom } from "./swatches.ts";

const SEED = 1;
/** What the threshold gives on the catalogue's validation photos, whose labels are the hardest to match. */
const PRECISION = 0.9;
const VALIDATED = ["catalogue", "outfits", "amateur"] as const;
const SETS = [...VALIDATED, "thumbnails"] as const;
/** The few amateur photos stand for every floor and lamp. */
const RETAKES = 7;

const [data = "", scratch = ""] = program
  .description("Trains codebooks/color.json. It learns from no test photo")
  .argument("<data>", `a folder that holds the data sets ${SETS.join(", ")}`)
  .argument("<scratch>", "a folder for 8 GB of features, which later runs use again")
  .parse().args;

async function studySet(set: (typeof SETS)[number]): Promise<Studied[]> {
  // More outfits would pull the names towards one retailer's, and more thumbnails only take longer.
  const labelled = photosToLearnFrom(data, set).filter(
    ({ line }) => (set !== "outfits" || line % 2 === 1) && (set !== "thumbnails" || line % 3 > 0),
  );
  const studied = await study(labelled, join(scratch, set));
  if (set === "catalogue" || set === "thumbnails") return studied;
  if (set === "outfits")
    return [...studied, ...(await study(swatchesFrom(studied), join(scratch, "swatches")))];
  const retakes = labelled
    .flatMap((photo) => Array<LabelledPhoto>(RETAKES).fill(photo))
    .map((photo, line) => ({ ...photo, line, made: () => retake(photo.file, line) }));
  return [...studied, ...(await study(retakes, join(scratch, "retakes")))];
}

await startTensorFlow();
const photos: Studied[] = [];
for (const set of SETS) photos.push(...(await studySet(set)));
const training = photos.filter(({ part }) => part === "training");
const validation = photos.filter(({ part, made }) => part === "validation" && !made);
const head = await trainPatchHead(training, SEED);
const patches = headOutputs(head, photos);

/** As it is first, and then without its shading where that is known to be the product's. */
function versionsOf(photo: Studied, at: number, embedder?: string): Product[] {
  const found = productIn(photo.samples, patches[at]);
  const flat = flattened(embedder ? found : { ...found, traits: undefined });
  const versions = [embedder ? found : productIn(photo.samples)];
  if (flat && at % 2 === 0) versions.push(flat);
  else if (flat && photo.color === "white") versions.push(bleached(flat));
  return versions;
}

async function trainModel(embedder?: string): Promise<ColorModel> {
  const described = new Map(
    photos.map((photo, at) => {
      const versions = versionsOf(photo, at, embedder).map((each) => ({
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
      examples: some.map(inAllVersions),
      names: NAMES,
      dims: embedder ? DIMS : 0,
      seed: SEED,
    };
    return { names: NAMES, threshold: 0, embedder, ...(await fitLayers(fitting)) };
  }

  const trial = await fit(training);
  const sharpness = sharpnessFor(trial, examplesOf(validation));
  const judged = VALIDATED.map((name) =>
    judgeAll(sharpened(trial, sharpness), examplesOf(validation.filter(({ set }) => set === name))),
  );
  const threshold = thresholdFor(judged[0] ?? [], PRECISION) ?? PRECISION;
  console.log(
    `For ${embedder ?? "any embedder"}, on the validation photos, at a threshold of ${threshold}`,
  );
  console.table(
    Object.fromEntries(VALIDATED.map((set, at) => [set, scoresOf(judged[at] ?? [], threshold)])),
  );
  // With both settled, the validation photos can teach too.
  return { ...sharpened(await fit(photos), sharpness), threshold };
}

const models = [await trainModel(defaultModel.id), await trainModel()];
const provenance = `seed ${SEED}, on labelled photos from ${SETS.join(", ")}`;
await writeFile(
  DEFAULT_COLOR_FILE,
  formatColorFile({ provenance, models, patch_heads: { [defaultModel.id]: head } }),
);
