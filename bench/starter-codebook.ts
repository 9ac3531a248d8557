import { readFile, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { program } from "commander";
import pLimit from "p-limit";
import { pino } from "pino";
import { createEmbedder } from "../sidecar/embedding/embedder.ts";
import { decodeImage } from "../sidecar/images/decoder.ts";
import { readSettings } from "../sidecar/settings.ts";
import { formatCodebookFile, STARTER_CODEBOOK } from "../sidecar/tokens/codebook-file.ts";
import { trainCodebook } from "../sidecar/tokens/train.ts";
import { readDataSet } from "./data-set.ts";

const { args: folders } = program
  .description("Embeds product photos and trains codebooks/starter.json on them")
  .argument("<folders...>", "data sets, each with an items.jsonl")
  .parse();

const training = { m: 1, k: 512, seed: 1, rounds: 20 };
const { model, cacheDir, images } = readSettings(process.env);
const embedder = await createEmbedder({ model, cacheDir, log: pino() });
const items = folders.flatMap(readDataSet).filter(({ heldOut }) => !heldOut);
const vectors = await pLimit(8).map(items, async ({ file }) => {
  const size = embedder.model.inputSize;
  const { pixels } = await decodeImage(await readFile(file), { size, maxPixels: images.maxPixels });
  return (await embedder.embed(pixels, "index")).vector;
});
await embedder.close();

const sets = folders.map((folder) => basename(folder)).join(" and ");
const provenance = `${training.rounds} rounds of k-means, seed ${training.seed}, on ${vectors.length} photos from ${sets}`;
const codebook = trainCodebook(vectors, training);
await writeFile(
  STARTER_CODEBOOK,
  formatCodebookFile({ codebook, model: embedder.model.id, provenance }),
);
console.log(provenance);
