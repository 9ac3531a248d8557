import { expect, test } from "vitest";
import { errorBody } from "../../sidecar/errors.ts";
import { createQueryImages } from "../../sidecar/images/query-images.ts";

const MEGABYTE = 2 ** 20;
const model = { id: "model" };

/** In front of a model that is stuck until it is released. */
function stalled(fileBytes) {
  let release;
  const vector = new Promise((resolve) => {
    release = () => resolve(new Float32Array(1));
  });
  const bytes = Buffer.allocUnsafe(fileBytes);
  const work = {
    cached: () => undefined,
    load: async (_url, _known, _timer, { onBytes }) => onBytes(fileBytes) ?? { bytes },
    embed: async () => ({ vector: await vector }),
    embedText: () => vector,
  };
  const monitor = { images() {}, imageFailed() {} };
  return { images: createQueryImages(work, 15 * MEGABYTE, monitor), release };
}

test.each([
  ["photos", 1, 256, (images, n) => images.vector({ model, url: `${n}` })],
  ["large photos", 15 * MEGABYTE, 17, (images, n) => images.vector({ model, url: `${n}` })],
  ["inline photos", 1, 256, (images, n) => images.vector({ model, bytes: Buffer.from(`${n}`) })],
  ["texts", 1, 256, (images, n) => images.text(model, `${n}`)],
])("too many %s give 429, until the queue has drained", async (_what, bytes, places, ask) => {
  const { images, release } = stalled(bytes);
  const status = (n) =>
    ask(images, n).then(
      () => 200,
      (error) => errorBody(error).status,
    );
  const waiting = Array.from({ length: places }, (_, n) => status(n));
  expect(await status(places)).toBe(429);
  release();
  expect(new Set(await Promise.all(waiting))).toEqual(new Set([200]));
  expect(await status(places)).toBe(200);
});

test("a search that is cancelled does not fail another one for the same photo", async () => {
  const { images, release } = stalled(1);
  const ask = (seesIn) => images.vector({ model, url: "a", asker: { identity: () => "", seesIn } });
  const searches = [ask(() => Promise.reject(new Error("cancelled"))), ask(async () => undefined)];
  release();
  const outcomes = await Promise.allSettled(searches);
  expect(outcomes.map(({ status }) => status)).toEqual(["rejected", "fulfilled"]);
});
