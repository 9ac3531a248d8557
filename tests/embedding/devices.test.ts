import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { loadOnDevice } from "../../sidecar/embedding/devices.ts";
import { hubSource } from "../../sidecar/embedding/model-source.ts";
import { readSettings } from "../../sidecar/settings.ts";

let folder: string;
beforeAll(async () => {
  const { cacheDir } = readSettings(process.env);
  const endpoint = process.env.HF_ENDPOINT || "https://huggingface.co";
  folder = await hubSource({ endpoint, cacheDir }).locate(new AbortController().signal);
});
afterEach(() => vi.useRealTimers());

/** Loads on a made-up GPU, beside a made-up CPU that takes 100 ms and answers [1, 0]. */
function loadOnGpu(gpu, mustBeatCpu) {
  vi.useFakeTimers({ toFake: ["performance"] });
  return loadOnDevice({ folder, device: "webgpu", mustBeatCpu }, async (_network, device) => {
    const { ms, vector } = device === "cpu" ? { ms: 100, vector: [1, 0] } : gpu;
    async function run(images) {
      vi.advanceTimersByTime(ms);
      return images.map(() => ({ vector }));
    }
    return { device, run, close: async () => {} };
  });
}

test("a GPU that is right and fast is used", async () => {
  expect(await loadOnGpu({ ms: 10, vector: [1, 0] }, true)).toMatchObject({ device: "webgpu" });
});

test("a GPU that gives other vectors is refused, even when forced", async () => {
  await expect(loadOnGpu({ ms: 10, vector: [0.8, 0.6] }, false)).rejects.toThrow("cosine 0.8000");
});

test("a GPU that is slower than the CPU is used only when forced", async () => {
  const slow = { ms: 900, vector: [1, 0] };
  await expect(loadOnGpu(slow, true)).rejects.toThrow("slower than the CPU");
  expect(await loadOnGpu(slow, false)).toMatchObject({ device: "webgpu" });
});
