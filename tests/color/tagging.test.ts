import { readFileSync } from "node:fs";
import { pino } from "pino";
import sharp from "sharp";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { describeColors } from "../../sidecar/color/description.ts";
import { findProduct } from "../../sidecar/color/find-product.ts";
import { guessColor } from "../../sidecar/color/model.ts";
import { DEFAULT_COLOR_FILE, modelFor, parseColorFile } from "../../sidecar/color/model-file.ts";
import { paletteOf } from "../../sidecar/color/palette.ts";
import { createEmbedder } from "../../sidecar/embedding/embedder.ts";
import { decodeImage } from "../../sidecar/images/decoder.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { bytesOf, shirt, WOOD } from "./shirts.ts";

const shipped = parseColorFile(readFileSync(DEFAULT_COLOR_FILE, "utf8"));
let embedder;
beforeAll(async () => {
  const { model, cacheDir } = readSettings({ ...process.env, LOOKALIKE_DEVICE: "cpu" });
  const patchHeads = shipped.patch_heads;
  embedder = await createEmbedder({ model, cacheDir, patchHeads, log: pino({ level: "silent" }) });
});
afterAll(() => embedder.close());

describe.each(["the default embedder", "any other embedder"])("with %s", (which) => {
  const isDefault = which === "the default embedder";

  async function see(image) {
    const picture = await decodeImage(await image.toBuffer(), { size: 224, maxPixels: 1e7 });
    const { vector, patches } = isDefault
      ? await embedder.embed(picture.pixels, "index")
      : { vector: [] };
    const model = modelFor(shipped, isDefault ? embedder.model.id : "another");
    const product = findProduct(picture, patches);
    const photo = { colors: describeColors(product), vector };
    const { name, confidence } = guessColor(model, [photo]);
    const tag = confidence >= model.threshold ? name : null;
    return { tag, name, confidence, model, photo, palette: paletteOf(product) };
  }

  function expectNear({ hex }, wanted, tolerance = 14) {
    const gaps = bytesOf(hex).map((value, at) => Math.abs(value - bytesOf(wanted)[at]));
    expect(Math.max(...gaps), `${hex} should be near ${wanted}`).toBeLessThanOrEqual(tolerance);
  }

  test.each([
    ["white on white", "white", { cloth: "#f8f8f6", backdrop: "#ffffff" }],
    ["black on black", "black", { cloth: "#131315", backdrop: "#000000" }],
    [
      "black on black, with a white logo",
      "black",
      { cloth: "#09090a", backdrop: "#050505", logo: "#ffffff" },
    ],
    ["white on black", "white", { cloth: "#f4f4f4", backdrop: "#000000" }],
    ["red on green", "red", { cloth: "#c8202c", backdrop: "#2f8552" }],
    ["blue on a wooden floor", "blue", { cloth: "#2a5fb0", backdrop: WOOD }],
    ["white on nothing", "white", { cloth: "#ffffff" }],
    ["white on nothing, with a red logo", "white", { cloth: "#ffffff", logo: "#c8202c" }],
    ["black on nothing", "black", { cloth: "#0c0c0c" }],
  ])("%s is %s", async (_, color, scene) => {
    const { tag, palette } = await see(shirt(scene).png());
    expect(tag).toBe(color);
    expectNear(palette[0], scene.cloth);
  });

  test("a logo does not give the tag of a white shirt that cannot be told from the paper", async () => {
    const { name, palette } = await see(
      shirt({ cloth: "#fbfbfb", backdrop: "#ffffff", logo: "#111111" }).png(),
    );
    expect(name).toBe("white");
    expectNear(palette[0], "#fbfbfb", 20);
  });

  test("colors that hide under transparent pixels do not count", async () => {
    const { data, info } = await shirt({ cloth: "#2f8552" })
      .raw()
      .toBuffer({ resolveWithObject: true });
    for (let at = 0; at < data.length; at += 4) if (data[at + 3] === 0) data.set([255, 0, 255], at);
    const { tag, palette } = await see(
      sharp(data, { raw: { width: info.width, height: info.height, channels: 4 } }).png(),
    );
    expect(tag).toBe("green");
    expect(palette).toHaveLength(1);
  });

  test.each([
    ["CMYK", (image) => image.withIccProfile("cmyk").jpeg(), { space: "cmyk" }, 30],
    ["Display P3", (image) => image.withIccProfile("p3").jpeg(), { hasProfile: true }, 6],
    ["16 bits a channel", (image) => image.toColourspace("rgb16").png(), { depth: "ushort" }, 6],
  ])(
    "a file in %s gives the tag and palette of the sRGB one",
    async (_, convert, kind, tolerance) => {
      for (const [color, cloth] of [
        ["red", "#d0202c"],
        ["green", "#20a040"],
      ]) {
        const original = await shirt({ cloth, backdrop: "#ffffff" }).removeAlpha().png().toBuffer();
        const converted = await convert(sharp(original)).toBuffer();
        expect(await sharp(converted).metadata()).toMatchObject(kind);
        const { tag, palette } = await see({ toBuffer: () => converted });
        expect(tag).toBe(color);
        expectNear(palette[0], (await see(sharp(original))).palette[0].hex, tolerance);
      }
    },
  );

  test("the palette has both colors of a striped shirt, and not the backdrop", async () => {
    const { palette } = await see(
      shirt({ cloth: "#1c2f80", stripes: "#e8c020", backdrop: "#ffffff" }).png(),
    );
    expectNear(palette[0], "#1c2f80", 20);
    expectNear(palette[1], "#e8c020", 20);
    expect(palette[1].share).toBeGreaterThan(0.2);
    expect(palette[0].share + palette[1].share).toBeGreaterThan(0.85);
  });

  test("several photos give one tag, and photos that disagree give less confidence", async () => {
    const [red, blue] = await Promise.all(
      ["#c8202c", "#2a5fb0"].map((cloth) => see(shirt({ cloth }).png())),
    );
    const of = (...seen) =>
      guessColor(
        red.model,
        seen.map(({ photo }) => photo),
      );
    expect(of(blue, red, red, red)).toMatchObject({ name: "red" });
    expect(of(red, red).confidence).toBeCloseTo(red.confidence);
    expect(of(red, blue).confidence).toBeLessThan(red.model.threshold);
  });

  test.each([
    [1, 1],
    [3000, 2],
    [2, 3000],
    [300, 300],
  ])("a %i x %i swatch has its own color", async (width, height) => {
    const { palette } = await see(
      sharp({ create: { width, height, channels: 3, background: "#2a5fb0" } }).png(),
    );
    expect(palette).toEqual([{ hex: "#2a5fb0", share: 1 }]);
  });

  test.each([
    ["red", "#ff0000"],
    ["blue", "#0000ff"],
    ["yellow", "#ffff00"],
    ["green", "#2f8552"],
  ])("a %s swatch with a watermark is named by its own color", async (color, fill) => {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="200" height="200"><path d="M0,0h200v200h-200z" fill="${fill}"/><path d="M150,170h35v12h-35z" fill="#fff"/></svg>`;
    expect(await see(sharp(Buffer.from(svg)).png())).toMatchObject({
      name: color,
      palette: [{ hex: fill, share: 1 }],
    });
  });

  test("a wholly transparent file has no tag and no palette", async () => {
    const create = { width: 50, height: 50, channels: 4, background: "#00000000" };
    expect(await see(sharp({ create }).png())).toMatchObject({ tag: null, palette: [] });
  });
});
