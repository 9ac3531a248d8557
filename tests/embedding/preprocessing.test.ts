import { expect, test } from "vitest";
import { defaultModel } from "../../sidecar/embedding/default-model.ts";
import { filesInFolder } from "../../sidecar/embedding/sources/model-files.ts";
import { readPreprocessing } from "../../sidecar/embedding/sources/preprocessing.ts";
import { fashionSiglip } from "../../sidecar/embedding/sources/presets.ts";
import { recipeOf } from "../../sidecar/embedding/sources/recipes.ts";
import { folderWith } from "./support.ts";

function filesOf(contents) {
  const texts = Object.entries(contents).map(([name, value]) => [name, JSON.stringify(value)]);
  return filesInFolder(folderWith(Object.fromEntries(texts)));
}
const processor = (keys) => ({ "preprocessor_config.json": keys });
const read = (contents, family = "onnx") => readPreprocessing(filesOf(contents), family);
const timm = { "config.json": { pretrained_cfg: { mean: [0, 0, 0] } } };

test.each([
  [
    /LevitImageProcessor, is not one of.*state size/,
    processor({ image_processor_type: "LevitImageProcessor" }),
  ],
  [/Siglip2ImageProcessor/, processor({ image_processor_type: "Siglip2ImageProcessor" })],
  [/name it image_mean.*name it image_std/, processor({ mean: 0.5, std: 0.5 })],
  [/include_top/, processor({ include_top: true })],
  [/image_maen: unknown/, processor({ image_maen: 0.5 })],
  [/pretrained_cfg.*state size/, timm],
  [/open_clip_config.json/, { "open_clip_config.json": {}, ...processor({ size: 224 }) }],
])("refuses with %s", async (cause, contents) => {
  await expect(read(contents)).rejects.toThrow(cause);
});

test("a file with no class changes only what it states", async () => {
  const { fit, normalisation } = defaultModel;
  const all = (mean, deviation) => Array(3).fill({ mean, deviation });
  expect(await read({}, "dinov2")).toEqual({ fit, normalisation });
  expect(await read(processor({ size: 224 }), "savedmodel")).toEqual({
    inputSize: 224,
    fit,
    normalisation,
    valuesUnknown: true,
  });
  expect(await read({ ...timm, ...processor({ image_mean: 0.5, image_std: 0.5 }) })).toEqual({
    fit,
    normalisation: all(0.5, 0.5),
  });
  expect(await read(processor({ size: { height: 96, width: 96 } }))).toMatchObject({
    inputSize: 96,
    fit: { mode: "stretch" },
    normalisation,
  });
});

test("ConvNeXt crops although its file has no crop_pct", async () => {
  const keys = { feature_extractor_type: "ConvNextFeatureExtractor", size: 224 };
  expect((await read(processor(keys))).fit).toEqual({
    mode: "crop",
    kernel: "cubic",
    shortestSide: 256,
  });
});

test("Marqo's model is known, although it has an open_clip_config.json", async () => {
  const files = filesOf({
    "config.json": { open_clip_model_name: "hf-hub:Marqo/marqo-fashionSigLIP" },
    "open_clip_config.json": {},
    "vision_model.onnx": "",
  });
  expect((await recipeOf(files, async () => [])).fit).toEqual(fashionSiglip.fit);
});
