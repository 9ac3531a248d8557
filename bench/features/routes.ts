import sharp from "sharp";
import type { SimilarBrands } from "../../sidecar/recommending/brands/similar.ts";
import { expectCount, type Feature, listOf, products, requestMs } from "./feature.ts";

const USUAL = { megapixels: 1.2, pieces: 3, brands: 5 };

const analyze: Feature = {
  name: "analyze",
  input: () => `${USUAL.megapixels} megapixels`,
  time: "linear",
  memory: "linear",
  async run({ stage, shop, scale, items }) {
    const side = Math.round(Math.sqrt(1e6 * USUAL.megapixels * scale));
    const photo = await sharp(items[0]?.file).resize(side, side).jpeg({ quality: 90 }).toBuffer();
    // Bytes after its end make it another file, which no cache has seen.
    const imageAt = (at: number): string =>
      Buffer.concat([photo, Buffer.from(`${at}`)]).toString("base64");
    return requestMs<{ vector: number[] }>(
      stage,
      (at) => [`/${shop.name}/_lookalike/analyze`, { image: imageAt(at) }],
      ({ vector }) => expectCount("dimensions", vector.length, shop.records[0]?.vector.length ?? 0),
    );
  },
};

const outfitOf = (pieces: number): Feature["run"] => {
  return ({ stage, shop }) =>
    requestMs<{ pairs: unknown[] }>(
      stage,
      (at) => [
        `/${shop.name}/_lookalike/outfit`,
        { ids: listOf(pieces, (place) => `${(at % 97) + place}`) },
      ],
      ({ pairs }) => expectCount("pairs", pairs.length, (pieces * (pieces - 1)) / 2),
    );
};

const brandsOf = (size: number): Feature["run"] => {
  return ({ stage, shop }) =>
    requestMs<SimilarBrands>(
      stage,
      (at) => [`/${shop.name}/_lookalike/brands/Brand%20${1 + (at % 2)}?size=${size}`],
      ({ similar }) => {
        if (similar.length === 0) throw new Error("no brand is similar");
      },
    );
};

const linear = { time: "linear", memory: "flat" } as const;
const outfit = { ...linear, after: ["activate_outfits"] };
const brands = { ...linear, after: ["train_brands"] };

export const routes: Feature[] = [
  analyze,
  { ...outfit, name: "outfit", input: products, run: outfitOf(USUAL.pieces) },
  {
    ...outfit,
    name: "a large outfit",
    input: () => `${USUAL.pieces} pieces`,
    run: (round) => outfitOf(USUAL.pieces * round.scale)({ ...round, shop: round.largeShop }),
  },
  { ...brands, name: "brands", input: products, run: brandsOf(USUAL.brands) },
  {
    ...brands,
    name: "many brands",
    input: () => `${USUAL.brands} brands`,
    run: (round) => brandsOf(USUAL.brands * round.scale)({ ...round, shop: round.largeShop }),
  },
];
