import { z } from "@hono/zod-openapi";
import { countProducts } from "../audits/snapshot.ts";
import { explained, postWith } from "../cluster/client.ts";
import { guessColor } from "../color/model.ts";
import { ENGLISH_NAMES, namesByWord } from "../color/names.ts";
import type { Background } from "../indexing/background/background.ts";
import { hasAnyVector } from "../search/knn.ts";
import { fieldMiner, NO_LABELS } from "../tagging/miners.ts";
import { type Sampled, sampleProducts } from "../tagging/sample.ts";
import type { Tagging } from "../tagging/tagging.ts";
import { requirePhotos } from "../tagging/tags.ts";
import { createRoutes, json, profileParams, type Routes } from "./routing.ts";

const guessed = z.object({
  index: z.string(),
  id: z.string(),
  name: z.string().describe("The model's likeliest color, whatever the threshold."),
  confidence: z.number(),
  truth: z
    .string()
    .optional()
    .describe("From `fields.color`, where that is one of the model's names or a shade of one."),
  correction: z.string().nullable().optional().describe("Null keeps the product untagged."),
});
export type Guessed = z.infer<typeof guessed>;

const colorSample = z.object({
  population: z.int().describe("The products that the sample stands for."),
  products: z.array(guessed).describe("Least confident first."),
});
export type ColorSample = z.infer<typeof colorSample>;

const query = z.object({
  size: z.coerce.number().int().min(200).max(5_000).default(1_000),
  seed: z.coerce.number().pipe(z.int32()).default(1),
});

export const colorSampleRoutes = (background: Background, { models, tags }: Tagging): Routes =>
  createRoutes().openapi(
    {
      method: "get",
      path: "/{name}/color/sample",
      summary: "The color model's guesses for products drawn at random, to judge a threshold by",
      request: { params: profileParams, query },
      responses: { 200: json(colorSample, "Worked out from what the documents hold") },
    },
    async ({ req, json: reply }) => {
      const layout = background.registry.existing(req.valid("param").name);
      requirePhotos(layout);
      const { size: most, seed } = req.valid("query");
      const { model } = models.inUse(layout);
      const shades = namesByWord(ENGLISH_NAMES);
      const field = layout.profile.fields?.color;
      // With no preference for labelled products, which would skew the coverage.
      const miner = field ? { colorOf: fieldMiner(field).colorOf } : NO_LABELS;
      // Not a job's targets, which are counted after a refresh that a GET must not force.
      const counting = (await background.profiles.indicesForJob(layout, undefined)).map(
        async (index) => ({
          index,
          query: hasAnyVector(layout.space, index.slots),
          documents: await countProducts(
            { post: postWith(background.client), index: index.name },
            index,
          ),
        }),
      );
      const targets = await Promise.all(counting);

      const products: Guessed[] = [];
      function add({ index, id, photos, named = "", correction }: Sampled): void {
        const truth = [named, shades.get(named) ?? ""].find((name) => model.names.includes(name));
        products.push({
          index,
          id,
          ...guessColor(model, photos),
          truth,
          correction: correction?.color,
        });
      }
      const sampling = { targets, miner, most, seed, signal: req.raw.signal };
      await sampleProducts(background, tags, sampling, add).catch(explained("read the products"));
      const population = targets.reduce((sum, { documents }) => sum + documents, 0);
      return reply(
        { population, products: products.sort((a, b) => a.confidence - b.confidence) },
        200,
      );
    },
  );
