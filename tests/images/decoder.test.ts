import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import sharp from "sharp";
import { expect, test } from "vitest";
import { decodeImage } from "../../sidecar/images/decoder.ts";

const SIZE = 32;
const FORMATS = { jpeg: "JPEG", png: "PNG", webp: "WebP", avif: "AVIF", gif: "GIF", tiff: "TIFF" };
const RED = [200, 40, 60];
const BLUE = [30, 60, 190];
const WHITE = [255, 255, 255];

const decode = async (bytes, maxPixels = 1e6) =>
  (await decodeImage(bytes, { size: SIZE, maxPixels })).pixels;
const failure = (...args) => decode(...args).catch(({ code, message }) => `${code}: ${message}`);

function paint(width, height, colorAt) {
  const pixels = Array.from({ length: width * height }, (_, index) =>
    colorAt(index % width, Math.floor(index / width)),
  );
  return sharp(Buffer.from(pixels.flat()), { raw: { width, height, channels: pixels[0].length } });
}

const plain = (color = RED) => paint(64, 64, () => color);
const textured = () => paint(96, 96, (x, y) => [(x * y) % 256, (x * 7) % 256, (x ^ y) * 2]);

function expectColor(pixels, [x, y], color, tolerance = 5) {
  expect(pixels).toHaveLength(SIZE * SIZE * 3);
  const found = [...pixels.subarray((y * SIZE + x) * 3, (y * SIZE + x + 1) * 3)];
  const worst = Math.max(...found.map((value, channel) => Math.abs(value - color[channel])));
  expect(worst, `${found} should be near ${color}`).toBeLessThanOrEqual(tolerance);
}

test.each(Object.keys(FORMATS))("a wide %s is kept whole and centred on white", async (format) => {
  const wide = paint(128, 64, (x) => (x < 32 ? BLUE : RED));
  const pixels = await decode(await wide.toFormat(format).toBuffer());
  expectColor(pixels, [2, 16], BLUE);
  expectColor(pixels, [30, 16], RED);
  expectColor(pixels, [16, 7], WHITE, 0);
  expectColor(pixels, [16, 24], WHITE, 0);
});

test.each([
  [1, [4, 4]],
  [2, [28, 4]],
  [3, [28, 28]],
  [4, [4, 28]],
  [5, [4, 4]],
  [6, [28, 4]],
  [7, [28, 28]],
  [8, [4, 28]],
])("EXIF orientation %i puts the first corner at %j", async (orientation, corner) => {
  const marked = paint(64, 64, (x, y) => (x < 32 && y < 32 ? BLUE : RED));
  const bytes = await marked.withMetadata({ orientation }).jpeg().toBuffer();
  expectColor(await decode(bytes), corner, BLUE);
});

test.each([
  ["Display P3", () => plain().withIccProfile("p3").png(), RED],
  ["16-bit", () => plain().toColourspace("rgb16").png(), RED],
  ["16-bit P3", () => plain().toColourspace("rgb16").withIccProfile("p3").png(), RED],
  ["grey", () => plain([90]).toColourspace("b-w").jpeg(), [90, 90, 90]],
  ["transparent", () => plain([0, 0, 0, 0]).png(), WHITE],
  ["translucent grey", () => plain([0, 128]).toColourspace("b-w").png(), [127, 127, 127]],
  ["transparent 16-bit", () => plain([0, 0, 0, 0]).toColourspace("rgb16").png(), WHITE],
])("a %s image comes out in sRGB on white", async (_kind, image, color) => {
  expectColor(await decode(await image().toBuffer()), [16, 16], color);
});

test("a CMYK image comes out in sRGB, as near as inks allow", async () => {
  const brown = [150, 110, 90];
  const bytes = await plain(brown).withIccProfile("cmyk").jpeg().toBuffer();
  expect((await sharp(bytes).metadata()).space).toBe("cmyk");
  expectColor(await decode(bytes), [16, 16], brown, 20);
});

test.each(["gif", "webp"])("an animated %s gives its first frame", async (format) => {
  const frames = await Promise.all([BLUE, RED].map((color) => plain(color).png().toBuffer()));
  const animation = sharp(frames, { join: { animated: true } }).toFormat(format);
  expectColor(await decode(await animation.toBuffer()), [16, 28], BLUE);
});

test("any shape gives a full square", async () => {
  const side = fc.oneof(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 900 }));
  await fc.assert(
    fc.asyncProperty(side, side, fc.constantFrom("jpeg", "webp", "png"), async (w, h, format) => {
      const image = sharp({ create: { width: w, height: h, channels: 3, background: "red" } });
      expect(await decode(await image.toFormat(format).toBuffer())).toHaveLength(SIZE * SIZE * 3);
    }),
    { seed: 1, numRuns: 40 },
  );
});

const cropOf = (bytes, crop) => decodeImage(bytes, { size: SIZE, maxPixels: 1e6, crop });

test("a crop equals that part of the upright photo, however the file is turned", async () => {
  const span = (pixels) =>
    fc.uniqueArray(fc.nat(pixels), { minLength: 2, maxLength: 2 }).map((ends) => {
      const start = Math.min(...ends);
      return [start, Math.max(...ends) - start];
    });
  const turns = fc.integer({ min: 1, max: 8 });
  const stored = await textured().resize(96, 48).png().toBuffer();
  await fc.assert(
    fc.asyncProperty(turns, span(96), span(48), async (orientation, long, short) => {
      const bytes = await sharp(stored).withMetadata({ orientation }).png().toBuffer();
      const { data, info } = await sharp(bytes).autoOrient().toBuffer({ resolveWithObject: true });
      const [[left, width], [top, height]] = orientation < 5 ? [long, short] : [short, long];
      const part = await sharp(data).extract({ left, top, width, height }).toBuffer();
      const { pixels } = await cropOf(bytes, {
        left: left / info.width,
        top: top / info.height,
        width: width / info.width,
        height: height / info.height,
      });
      expect(Buffer.compare(pixels, await decode(part))).toBe(0);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test.each(Object.keys(FORMATS))("a crop of a %s may be whole, or overhang", async (format) => {
  const bytes = await paint(128, 64, (x) => (x < 32 ? BLUE : RED))
    .toFormat(format)
    .toBuffer();
  const whole = await cropOf(bytes, { left: 0, top: 0, width: 1, height: 1 });
  expect(whole.pixels).toEqual(await decode(bytes));
  const right = await cropOf(bytes, { left: 0.5, top: 0, width: 0.51, height: 1 });
  expectColor(right.pixels, [1, 1], RED);
});

test("a crop below one pixel is refused with the photo's upright size", async () => {
  const bytes = await paint(64, 16, () => RED)
    .withMetadata({ orientation: 6 })
    .jpeg()
    .toBuffer();
  await expect(cropOf(bytes, { left: 0, top: 0, width: 0.05, height: 1 })).rejects.toThrow(
    "[crop] is less than one pixel across in this 16 x 64 photo",
  );
});

test("the pixel limit is applied to the header, before any pixels are read", async () => {
  const bytes = await textured().png().toBuffer();
  expect(await decode(bytes, 96 * 96)).toHaveLength(SIZE * SIZE * 3);
  expect(await failure(bytes.subarray(0, 200), 96 * 96 - 1)).toMatch(
    /^image_too_large: .*LOOKALIKE_MAX_IMAGE_MEGAPIXELS/,
  );
});

test.each(Object.entries(FORMATS))("%s that is cut short is refused", async (format, name) => {
  const bytes = await textured().toFormat(format).toBuffer();
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 40, max: Math.floor(bytes.length * 0.9) }), async (end) => {
      expect(await failure(bytes.subarray(0, end))).toBe(
        `image_unreadable: The ${name} image is truncated or damaged`,
      );
    }),
    { seed: 1, numRuns: 15 },
  );
});

test.each([
  ["empty", ""],
  ["an HTML page", "\n<!DOCTYPE html><title>Not found</title><svg ></svg>"],
  ["an SVG drawing", '<?xml version="1.0"?><svg width="9" height="9"></svg>'],
  ["an XML document", '<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>'],
  ["JSON text", '{"error":"expired"}'],
  ["a PDF document", "%PDF-1.7"],
  ["not in a known image format", "BMW sale"],
])("a file that is %s is called that", async (what, content) => {
  expect(await failure(Buffer.from(content, "latin1"))).toContain(
    `image_unreadable: The file is ${what};`,
  );
});

const PHOTOS = new URL("../fixtures/photos/", import.meta.url);
const fixture = (name) => readFileSync(new URL(name, PHOTOS));

test.each(readdirSync(PHOTOS).filter((name) => name !== "make.py"))(
  "%s comes out upright, in sRGB",
  async (name) => {
    const pixels = await decode(fixture(name));
    expectColor(pixels, [2, 16], BLUE);
    expectColor(pixels, [30, 16], RED);
    expectColor(pixels, [16, 7], WHITE, 0);
  },
);

test.each([
  ["plain.heic", "HEIC"],
  ["plain.bmp", "BMP"],
  ["plain.jxl", "JXL"],
])("%s keeps to the limits and the crop, and is refused when cut short", async (file, name) => {
  const bytes = fixture(file);
  expect(await failure(bytes, 128 * 64 - 1)).toMatch(/^image_too_large/);
  expect(await failure(bytes.subarray(0, bytes.length * 0.8))).toBe(
    `image_unreadable: The ${name} image is truncated or damaged`,
  );
  const right = await cropOf(bytes, { left: 0.5, top: 0, width: 0.5, height: 1 });
  expectColor(right.pixels, [1, 1], RED);
  await expect(cropOf(bytes, { left: 0, top: 0, width: 0.001, height: 1 })).rejects.toMatchObject({
    code: "invalid_request",
  });
});
