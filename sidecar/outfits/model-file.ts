import { z } from "zod";
import { floatsText } from "../floats-text.ts";
import { dense } from "../learning/dense-file.ts";
import type { OutfitModel } from "./model.ts";

const names = z.array(z.string());
const classifier = z.object({ names, layer: dense });
const prototypes = z.array(
  z.object({
    shares: floatsText,
    real: z.number(),
    random: z.number(),
    examples: z.array(z.tuple([z.string(), z.string()])),
  }),
);

const outfitFile = z.object({
  format: z.literal("lookalike-outfits"),
  version: z.literal(1),
  model: z.object({
    embedder: z.string(),
    reader: z.object({ vector: dense, colors: dense.optional() }),
    heads: z.object({ hidden: dense, target: dense, context: dense }),
    attributes: z.array(classifier.extend({ attribute: z.string() })),
    pairings: z.array(z.object({ category: z.string(), partners: names, rivals: names })),
    paicm: z
      .object({
        scorer: z.object({ first: dense, second: dense }),
        scale: z.object({ middle: z.number(), spread: z.number() }),
        compatible: prototypes,
        incompatible: prototypes,
      })
      .optional(),
    styles: classifier.optional(),
  }),
});

export const parseOutfitModel = (text: string): OutfitModel =>
  outfitFile.parse(JSON.parse(text)).model;

export const formatOutfitModel = (model: OutfitModel): string =>
  JSON.stringify(outfitFile.encode({ format: "lookalike-outfits", version: 1, model }));
