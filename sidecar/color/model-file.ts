import { z } from "zod";
import { dense } from "../learning/dense-file.ts";

export const DEFAULT_COLOR_FILE = new URL("../../codebooks/color.json", import.meta.url);

/** Described in codebooks/README.md. */
const colorFile = z.object({
  format: z.literal("lookalike-color"),
  version: z.literal(1),
  provenance: z.string(),
  models: z.array(
    z.object({
      names: z.array(z.string()),
      threshold: z.number(),
      embedder: z.string().optional(),
      hidden: dense,
      output: dense,
    }),
  ),
  patch_heads: z.record(z.string(), z.array(dense)).optional(),
});

export type ColorFile = Omit<z.output<typeof colorFile>, "format" | "version">;

export const parseColorFile = (text: string): ColorFile => colorFile.parse(JSON.parse(text));

export const formatColorFile = (file: ColorFile): string =>
  `${JSON.stringify(colorFile.encode({ format: "lookalike-color", version: 1, ...file }), null, 2)}\n`;

/** The model that reads this embedder's vectors, or else one that reads none. */
export const modelFor = (
  { models }: ColorFile,
  embedder: string,
): ColorFile["models"][number] | undefined =>
  models.find((model) => model.embedder === embedder) ?? models.find((model) => !model.embedder);
