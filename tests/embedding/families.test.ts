import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { readTokenizer } from "../../sidecar/embedding/exported/tokenizer.ts";
import expected from "../fixtures/models/expected.json" with { type: "json" };
import { copyOf, dot, expectParity, fixture, tinyEmbedders } from "./support.ts";

let embedders;
beforeAll(async () => {
  embedders = await tinyEmbedders();
});
afterAll(() => embedders.close());

describe.each([
  ["dinov2", "dinov2", "float16 weights and a resized position table"],
  ["dinov2-registers", "dinov2", "registers, under a classifier's prefix"],
  ["vit", "vit", "bfloat16 shards"],
  ["clip", "clip", "a text side"],
  ["siglip", "siglip", "a text side"],
  ["resnet/resnet.onnx", "onnx", "weights in a file of their own"],
])("%s (%s), with %s", (name, family) => {
  const { images, texts = [] } = expected.models[name];
  let embedder;
  beforeAll(async () => {
    embedder = embedders.of(JSON.parse(JSON.stringify(await embedders.resolve(fixture(name)))));
  });
  afterAll(() => embedders.release(embedder.model.id));

  test("agrees with transformers on images", async () => {
    const id = expect.stringMatching(new RegExp(`^${family}_[0-9a-f]{10}$`));
    expect(embedder.model).toMatchObject({ id, family, dims: images[0].vector.length });
    await expectParity(embedder, images);
  });

  test.each(texts)("agrees with transformers on the text $text", async ({ text, ids, vector }) => {
    const tokenize = await readTokenizer(fixture(name), embedder.model.text);
    expect(tokenize(text).ids).toEqual(ids);
    expect(dot(await embedder.embedText(text), vector)).toBeCloseTo(1, 5);
  });
});

test("a graph of floats is refused until its values are stated", async () => {
  const folder = copyOf("resnet");
  const [graph, processor] = ["resnet.onnx", "preprocessor_config.json"].map((name) =>
    join(folder, name),
  );
  rmSync(processor);
  await expect(embedders.resolve(graph)).rejects.toThrow(/which values.*image_mean and image_std/);
  writeFileSync(processor, JSON.stringify({ size: 32, image_mean: 0.5, image_std: 0.5 }));
  expect((await embedders.resolve(graph)).normalisation[0]).toEqual({ mean: 0.5, deviation: 0.5 });
});

test("a model with no text side says so", async () => {
  await expect(embedders.default.embedText("a dress")).rejects.toMatchObject({
    code: "invalid_clause",
    message: expect.stringContaining("dinov2 has none"),
  });
});

test("a text is embedded although its process has just crashed", async () => {
  const embedder = embedders.of(await embedders.resolve(fixture("clip")));
  const [{ text, vector }] = expected.models.clip.texts;
  await embedder.embedText(text);
  process.kill(embedders.logged.findLast((line) => line.textWorkerPid).textWorkerPid, "SIGKILL");
  expect(dot(await embedder.embedText(text), vector)).toBeCloseTo(1, 5);
});
