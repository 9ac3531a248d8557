// What an image processor does about the keys that its file leaves out.
import { defaultModel } from "../default-model.ts";
import type { Family } from "../model-info.ts";

export interface ProcessorDefaults {
  /** What a size that is one number means. */
  plainSize: "square" | "shortest_edge" | "padded";
  size: number;
  resample: 0 | 1 | 2 | 3;
  do_center_crop: boolean;
  crop_size: number;
  crop_pct?: number;
  image_mean: number[];
  image_std: number[];
}

const vit: ProcessorDefaults = {
  plainSize: "square",
  size: 224,
  resample: 2,
  do_center_crop: false,
  crop_size: 224,
  image_mean: [0.5, 0.5, 0.5],
  image_std: [0.5, 0.5, 0.5],
};
const siglip: ProcessorDefaults = { ...vit, resample: 3 };
const clip: ProcessorDefaults = {
  ...siglip,
  plainSize: "shortest_edge",
  do_center_crop: true,
  image_mean: [0.48145466, 0.4578275, 0.40821073],
  image_std: [0.26862954, 0.2613026, 0.2757771],
};

const CLASSES: Record<string, ProcessorDefaults> = {
  ViT: vit,
  Siglip: siglip,
  CLIP: clip,
  Bit: clip,
  Beit: siglip,
  DeiT: { ...siglip, size: 256, do_center_crop: true },
  ConvNext: { ...siglip, plainSize: "shortest_edge", size: 384, crop_pct: 224 / 256 },
};

export const STATE_IT =
  "state size, image_mean and image_std in a preprocessor_config.json that names no class";

export function defaultsOfClass(name: string): ProcessorDefaults {
  const stem = name.replace(/(ImageProcessor(Fast|Pil)?|FeatureExtractor)$/, "").toLowerCase();
  const known = Object.entries(CLASSES).find(([each]) => each.toLowerCase() === stem);
  if (known) return known[1];
  const names = Object.keys(CLASSES).join(", ");
  throw new Error(`its image processor, ${name}, is not one of ${names}; ${STATE_IT}`);
}

const imageNet: ProcessorDefaults = {
  ...clip,
  plainSize: "padded",
  image_mean: defaultModel.normalisation.map(({ mean }) => mean),
  image_std: defaultModel.normalisation.map(({ deviation }) => deviation),
};
/** For a file that names no class, and for a model with no file. A graph must state its own values. */
export const FAMILY_DEFAULTS: Record<Family, ProcessorDefaults> = {
  vit,
  clip,
  siglip,
  dinov2: imageNet,
  onnx: imageNet,
  savedmodel: imageNet,
  graphmodel: imageNet,
};
