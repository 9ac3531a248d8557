// These need the native binding, and fail without it: `npm run build-tensorflow`.
import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import pino from "pino";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { DEFAULT_COLOR_FILE, parseColorFile } from "../../sidecar/color/model-file.ts";
import { createEmbedder } from "../../sidecar/embedding/embedder.ts";
import { tensorFlowEnvironment } from "../../sidecar/learning/native/installation.ts";
import { readSettings } from "../../sidecar/settings.ts";
import {
  copyOf,
  dot,
  editJson,
  expectSameVectors,
  fixture,
  pattern,
  tinyEmbedders,
} from "../embedding/support.ts";
import reference from "../fixtures/dinov2-small-reference.json" with { type: "json" };
import expected from "../fixtures/models/expected.json" with { type: "json" };
import exported from "../fixtures/models/expected-tensorflow.json" with { type: "json" };

let embedders;
beforeAll(async () => {
  embedders = await tinyEmbedders({ runtime: "tensorflow" });
  await embedders.default.ready();
});
afterAll(() => embedders.close());

async function defaultModelOn(model) {
  const { cacheDir } = readSettings(process.env);
  const patchHeads = parseColorFile(readFileSync(DEFAULT_COLOR_FILE, "utf8")).patch_heads;
  const embedder = await createEmbedder({
    model,
    cacheDir,
    patchHeads,
    log: pino({ level: "silent" }),
  });
  onTestFinished(() => embedder.close());
  return embedder;
}

test("the default model agrees with PyTorch, and its patches with those of ONNX Runtime", async () => {
  const [ours, onnx] = await Promise.all(
    ["tensorflow", "onnx"].map((runtime) =>
      defaultModelOn({ runtime, device: "cpu", precision: "float32" }),
    ),
  );
  const embeddings = await Promise.all([0, 1, 2].map((k) => ours.embed(pattern(k), "index")));
  expect(ours.status()).toMatchObject({ runtime: "tensorflow", device: "cpu" });
  for (const [k, { vector, patches }] of embeddings.entries()) {
    expect(dot(vector, reference.vectors[k])).toBeGreaterThan(0.9999);
    const wanted = (await onnx.embed(pattern(k), "index")).patches;
    expect(patches).toHaveLength(wanted.length);
    expect(Math.max(...patches.map((value, at) => Math.abs(value - wanted[at])))).toBeLessThan(
      0.01,
    );
  }
});

test.each([
  ...["dinov2", "dinov2-registers", "vit"].map((name) => [name, expected.models[name]]),
  ...["savedmodel", "savedmodel-bytes", "graphmodel"].map((name) => [name, exported]),
])("%s gives the vectors that Python gave", async (name, { images }) => {
  const embedder = embedders.of(await embedders.resolve(fixture(name)));
  await expectSameVectors(embedder, images);
  expect(embedder.status()).toMatchObject({ runtime: "tensorflow" });
  await embedders.release(embedder.model.id);
});

test.each([
  [
    "saved_model.pb cannot be read",
    "savedmodel",
    (at) => writeFileSync(join(at, "saved_model.pb"), "not a model"),
  ],
  [
    "Failed to load SavedModel",
    "savedmodel",
    (at) => truncateSync(join(at, "variables/variables.index"), 9),
  ],
  ["no group1-shard1of1.bin", "graphmodel", (at) => rmSync(join(at, "group1-shard1of1.bin"))],
  [
    "tfjs_graph_model",
    "graphmodel",
    (at) => editJson(join(at, "model.json"), { format: "layers-model" }),
  ],
  ["LOOKALIKE_RUNTIME=tensorflow", "clip", () => {}],
])("a model is refused with the cause: %s", async (cause, name, spoil) => {
  const folder = copyOf(name);
  spoil(folder);
  const message = expect.stringContaining(cause);
  await expect(embedders.resolve(folder)).rejects.toMatchObject({ code: "invalid_model", message });
});

test("a forced GPU that TensorFlow does not see is an error", async () => {
  vi.stubEnv("CUDA_VISIBLE_DEVICES", "-1");
  onTestFinished(() => vi.unstubAllEnvs());
  const embedder = await defaultModelOn({ runtime: "tensorflow", device: "cuda" });
  await expect(embedder.ready()).rejects.toThrow("TensorFlow finds no GPU");
});

test("runs leave no tensor behind, also without the functions that Node 23 removed", async () => {
  const script = `
    import util from "node:util";
    import { openSession } from "./sidecar/embedding/open-session.ts";
    import { loadTensorFlow } from "./sidecar/learning/native/binding.ts";
    delete util.isArray, delete util.isNullOrUndefined;
    const tf = loadTensorFlow("cpu");
    for (const recipe of JSON.parse(process.argv[1])) {
      const candidate = { runtime: "tensorflow", device: "cpu" };
      const { run } = await openSession({ folder: recipe.origin.folder, recipe, candidate });
      const before = tf.memory().numTensors;
      await run([new Uint8Array(32 * 32 * 3)]);
      console.log(tf.memory().numTensors - before);
    }`;
  const names = ["vit", "savedmodel", "graphmodel"];
  const models = await Promise.all(names.map((name) => embedders.resolve(fixture(name))));
  const args = ["--import", "tsx", "--input-type=module", "--eval", script, JSON.stringify(models)];
  const { stdout } = await execa(process.execPath, args, { env: tensorFlowEnvironment("cpu") });
  expect(stdout.split("\n")).toEqual(["0", "0", "0"]);
});
