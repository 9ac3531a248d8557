// Reads an image processor of the `transformers` library. A key that is left out has the default of
// the processor's class or, where no class is named, of the model's family.

import { join } from "node:path";
import { z } from "zod";
import { type Fit, PAD_ON_WHITE } from "../../images/picture.ts";
import { readJsonFile } from "../json-file.ts";
import {
  CONFIG_FILE,
  type Family,
  isTensorFlow,
  MAX_INPUT_SIZE,
  type Recipe,
} from "../model-info.ts";
import type { ModelFiles } from "./model-files.ts";
import { defaultsOfClass, FAMILY_DEFAULTS, STATE_IT } from "./processor-defaults.ts";

/** Without a size, the model's own counts. */
export type Preprocessing = Pick<Recipe, "inputSize" | "fit" | "normalisation" | "valuesUnknown">;

const PROCESSOR_FILES = ["processor_config.json", "preprocessor_config.json"] as const;

/** By Pillow's numbers. */
const KERNELS = ["nearest", "lanczos3", "linear", "cubic"] as const;

const side = z.int().positive().max(MAX_INPUT_SIZE);
const square = z
  .object({ height: side, width: side })
  .refine(({ height, width }) => height === width, "expected a square");
const channels = (value: z.ZodNumber) =>
  z.union(
    [value.transform((one) => [one, one, one]), z.array(value).length(3)],
    "expected one number or three",
  );

const processorSchema = z
  .object({
    image_processor_type: z.string(),
    feature_extractor_type: z.string(),
    do_resize: z.literal(true),
    size: z.union(
      [side, square, z.object({ shortest_edge: side })],
      "expected a square or a shortest_edge",
    ),
    resample: z.literal([0, 1, 2, 3]),
    do_center_crop: z.boolean(),
    crop_size: z.union([side, square.transform(({ height }) => height)], "expected a square"),
    crop_pct: z.number().min(0.5).max(1),
    do_rescale: z.boolean(),
    rescale_factor: z.number().positive(),
    do_normalize: z.boolean(),
    image_mean: channels(z.number()),
    image_std: channels(z.number().positive()),
    do_flip_channel_order: z.literal(false),
    do_pad: z.literal(false),
    rescale_offset: z.literal(false),
    include_top: z.literal(false, "it normalises twice; fold that into image_std"),
    mean: z.never("name it image_mean"),
    std: z.never("name it image_std"),
    do_convert_rgb: z.boolean(),
    processor_class: z.string(),
  })
  .partial();
type Processor = z.infer<typeof processorSchema>;

const classOf = (given: Processor) => given.image_processor_type ?? given.feature_extractor_type;

/** A known class ignores other keys. Without one, such a key may be a step or a misspelling. */
const understood = processorSchema.loose().superRefine((given, context) => {
  if (classOf(given)) return;
  for (const key of Object.keys(given).filter((key) => !Object.hasOwn(processorSchema.shape, key)))
    context.addIssue({ code: "custom", path: [key], message: "unknown; correct or remove it" });
});

/** Python writes `null` for a key that was not set. */
const withoutNulls = z
  .record(z.string(), z.unknown())
  .transform((keys) =>
    Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== null)),
  )
  .pipe(understood);

function preprocessingOf(given: Processor, family: Family): Preprocessing {
  const name = classOf(given);
  const { plainSize, ...defaults } = name ? defaultsOfClass(name) : FAMILY_DEFAULTS[family];
  const set = { rescale_factor: 1 / 255, ...defaults, ...given };
  const range = set.do_rescale === false ? 255 : Number((255 * set.rescale_factor).toPrecision(9));
  const normalisation = set.image_mean.map((mean, at) =>
    set.do_normalize === false
      ? { mean: 0, deviation: 1 / range }
      : { mean: mean / range, deviation: (set.image_std[at] as number) / range },
  );

  const kernel = KERNELS[set.resample];
  if (plainSize === "padded") {
    const crops = given.do_center_crop ?? (given.crop_size ?? given.crop_pct) !== undefined;
    if (!crops && typeof given.size !== "object") {
      const fit = given.resample === undefined ? PAD_ON_WHITE : { ...PAD_ON_WHITE, kernel };
      return { ...(given.size && { inputSize: given.size }), fit, normalisation };
    }
    if (typeof set.size === "object" && "height" in set.size) set.do_center_crop = crops;
  }
  const size =
    typeof set.size === "number"
      ? { [plainSize === "square" ? "height" : "shortest_edge"]: set.size }
      : set.size;
  const { height, shortest_edge: shortest } = size as { height?: number; shortest_edge?: number };
  const scaled = (height ?? shortest) as number;
  const cropped = (inputSize: number, shortestSide: number): Preprocessing => {
    const fit: Fit = { mode: "crop", kernel, shortestSide };
    return { inputSize, fit, normalisation };
  };
  // ConvNeXt's and ResNet's processor crops only its smaller sizes.
  if (set.crop_pct && scaled < 384) return cropped(scaled, Math.floor(scaled / set.crop_pct));
  if (set.crop_pct || (height && (!set.do_center_crop || set.crop_size === height))) {
    return { inputSize: scaled, fit: { mode: "stretch", kernel }, normalisation };
  }
  if (shortest && set.do_center_crop && set.crop_size <= shortest)
    return cropped(set.crop_size, shortest);
  throw new Error(
    "its image processor must either resize to a square, or resize the shortest edge and crop a square within it",
  );
}

/** Names the place where another library describes the preprocessing. */
async function foreignDescription(files: ModelFiles): Promise<string | undefined> {
  if (files.has("open_clip_config.json")) return "open_clip_config.json";
  // Not taken, since beside a named graph it is no part of the model, and may be anything.
  const timm = z.object({ pretrained_cfg: z.object({}) });
  return readJsonFile(join(files.folder, CONFIG_FILE), timm).then(
    () => `the pretrained_cfg of ${CONFIG_FILE}`,
    () => undefined,
  );
}

export const describesPreprocessing = async (files: ModelFiles): Promise<boolean> =>
  PROCESSOR_FILES.some(files.has) || (await foreignDescription(files)) !== undefined;

/** `usual` counts for what the model's files do not state, unless they name a class. */
export async function readPreprocessing(
  files: ModelFiles,
  family: Family,
  usual: Processor = {},
): Promise<Preprocessing> {
  // Version 5 of the library saves a processor's parts in one file, which then comes first.
  const whole = z.object({ image_processor: withoutNulls.optional() });
  const [joint, single] = PROCESSOR_FILES;
  let given: Processor | undefined;
  if (files.has(joint))
    given = (await readJsonFile(await files.take(joint), whole)).image_processor;
  if (files.has(single)) given ??= await readJsonFile(await files.take(single), withoutNulls);
  given ??= {};
  if (classOf(given)) return preprocessingOf(given, family);
  const statesValues = (given.image_mean && given.image_std) || given.do_normalize === false;
  const foreign = !statesValues && (await foreignDescription(files));
  if (foreign)
    throw new Error(`its preprocessing is in ${foreign}, which is not read; ${STATE_IT}`);
  const found = preprocessingOf({ ...usual, ...given }, family);
  const isAnyGraph = family === "onnx" || isTensorFlow(family);
  return isAnyGraph && !statesValues ? { ...found, valuesUnknown: true } : found;
}
