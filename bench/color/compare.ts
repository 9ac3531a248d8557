import { readFileSync } from "node:fs";
import { program } from "commander";
import pMap from "p-map";
import { pino } from "pino";
import { describeColors } from "../../sidecar/color/description.ts";
import type { Judged } from "../../sidecar/color/evaluation.ts";
import { findProduct } from "../../sidecar/color/find-product.ts";
import { type ColorModel, type Guess, guessColor } from "../../sidecar/color/model.ts";
import { DEFAULT_COLOR_FILE, modelFor, parseColorFile } from "../../sidecar/color/model-file.ts";
import { paletteOf } from "../../sidecar/color/palette.ts";
import { createEmbedder } from "../../sidecar/embedding/embedder.ts";
import type { Embedded } from "../../sidecar/images/image-work.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { pictureOf } from "./features.ts";
import { type LabelledPhoto, labelledPhotos, NAMES, type SetName } from "./labelled-photos.ts";
import { dominantColor, LABELS_A_NAME, PUBLISHED_THRESHOLD, vote } from "./published.ts";
import { scoresOf } from "./scores.ts";

const SETS: SetName[] = ["catalogue", "web-colours", "amateur", "outfits"];
const ROUNDS_OF_TIMING = 8;
const PHOTOS_A_ROUND = 50;

const [data = ""] = program
  .description("Measures the default color model beside the published pipeline, on test photos")
  .argument("<data>", `a folder that holds the data sets ${SETS.join(", ")}`)
  .parse().args;

const shipped = parseColorFile(readFileSync(DEFAULT_COLOR_FILE, "utf8"));
const { model, cacheDir } = readSettings(process.env);
const options = { model, cacheDir, log: pino({ level: "warn" }) };
const embedder = await createEmbedder({ ...options, patchHeads: shipped.patch_heads });
const [ours, plain] = [embedder.model.id, "another"].map((id) => modelFor(shipped, id)) as [
  ColorModel,
  ColorModel,
];

const guess = (colorModel: ColorModel, { picture, patches, vector }: Embedded): Guess =>
  guessColor(colorModel, [{ colors: describeColors(findProduct(picture, patches)), vector }]);

/** Of every thread of this process. */
async function cpuMsEach<Item>(items: Item[], work: (item: Item) => unknown): Promise<number> {
  const before = process.cpuUsage();
  for (const item of items) await work(item);
  const { user, system } = process.cpuUsage(before);
  return Number(((user + system) / 1000 / items.length).toFixed(2));
}

const known = labelledPhotos(data, "catalogue").filter(({ part }) => part !== "test");
const voters = await pMap(
  NAMES.flatMap((name) => known.filter(({ color }) => color === name).slice(0, LABELS_A_NAME)),
  async ({ file, color }) => ({ color, rgb: await dominantColor(file) }),
  { concurrency: 4 },
);

let pixelsToTime: Uint8Array[] = [];
for (const set of SETS) {
  const photos = labelledPhotos(data, set).filter(({ part }) => part === "test");
  const embed = async (photo: LabelledPhoto): Promise<Embedded> => {
    const picture = await pictureOf(photo);
    return { picture, ...(await embedder.embed(picture.pixels, "index")) };
  };
  const embedded = await pMap(photos, embed, { concurrency: 8 });
  pixelsToTime = embedded.slice(0, PHOTOS_A_ROUND).map(({ picture }) => picture.pixels);

  async function rowOf(
    threshold: number,
    guessAt: (at: number) => Guess | Promise<Guess>,
  ): Promise<object> {
    const judged: Judged[] = [];
    const ms = await cpuMsEach([...photos.entries()], async ([at, { color }]) =>
      judged.push({ ...(await guessAt(at)), truth: color }),
    );
    return { ...scoresOf(judged, threshold), "CPU ms": ms };
  }
  console.log(set);
  console.table({
    Lookalike: await rowOf(ours.threshold, (at) => guess(ours, embedded[at] as Embedded)),
    "Lookalike, any embedder": await rowOf(plain.threshold, (at) =>
      guess(plain, { ...(embedded[at] as Embedded), patches: undefined }),
    ),
    "published, with its decoding": await rowOf(PUBLISHED_THRESHOLD, async (at) =>
      vote(voters, await dominantColor(`${photos[at]?.file}`)),
    ),
  });
  const products = embedded.map(({ picture, patches }) => findProduct(picture, patches));
  console.log(
    `The palette, which only analyze works out: ${await cpuMsEach(products, paletteOf)} ms`,
  );
}

// The patch head runs inside the embedding, so it is timed by taking turns with a model without it.
const headless = await createEmbedder(options);
await headless.ready();
const fastest = [Infinity, Infinity];
for (let round = 0; round < 2 * ROUNDS_OF_TIMING; round++) {
  const started = performance.now();
  await Promise.all(
    pixelsToTime.map((pixels) => (round % 2 ? headless : embedder).embed(pixels, "index")),
  );
  fastest[round % 2] = Math.min(
    fastest[round % 2] as number,
    (performance.now() - started) / pixelsToTime.length,
  );
}
console.log(
  `Embedding takes ${fastest.map((ms) => ms.toFixed(2)).join(" ms with the patch head, and ")} ms without`,
);
await Promise.all([embedder.close(), headless.close()]);
