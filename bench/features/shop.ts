/** Shops of any size from a few real photos, since embedding would take longer than all else. */
import { createHash } from "node:crypto";
import type { ProductText } from "../../sidecar/brands/sample.ts";
import type { ModelInfo } from "../../sidecar/embedding/embedder.ts";
import { digestOf, keyText } from "../../sidecar/images/image-work.ts";
import { addTo, toUnit } from "../../sidecar/learning/dense.ts";
import { PRIVATE } from "../../sidecar/profiles/stored-shape.ts";
import { openDatabase } from "../../sidecar/store/database.ts";
import { createVectorCache, type ImageRecord } from "../../sidecar/store/vector-cache.ts";
import { madeUp } from "../brands/million.ts";
import { type Item, spread } from "../data-set.ts";
import { bulkOf, type ImageHost } from "../image-host.ts";
import { seeded } from "../precision/data.ts";
import { count, type Stage, until } from "../stage.ts";
import { listOf } from "./feature.ts";

export const PHOTOS = 250;
const BULK = 1_000;
const BLENDED = { photos: 2, weight: 0.5 };
const SHARED_PHOTO_ONE_IN = 20;
const SIZES_A_DESIGN = 4;
/** So that a tuning proves its plan on 160 queries, and not on 800. */
const PRECISION_TARGET = 0.95;

export interface Shop {
  /** Of its profile and its index. */
  name: string;
  size: number;
  /** A product's id is its place. */
  products: Record<string, string | number>[];
  /** Of each product's image. */
  records: ImageRecord[];
  model: ModelInfo;
}

export interface Photos {
  model: ModelInfo;
  embedded: { fields: Item["fields"]; vector: number[]; colors: string }[];
}

/** `host` serves these items. */
export async function embedPhotos(stage: Stage, items: Item[], host: ImageHost): Promise<Photos> {
  const profile = { indices: ["photos"], images: ["image"] };
  await stage.client.admin("PUT", "/_lookalike/profiles/photos", profile);
  const photographed = items.map((_, at) => ({ image: host.urlOf(at) }));
  await stage.through("POST", "/photos/_bulk?refresh", bulkOf(photographed, 0));
  await until(async () => (await count(stage, "photos", "lookalike.state:ready")) === items.length);
  const all = JSON.stringify({ size: items.length, _source: { exclude_vectors: false } });
  const { hits } = JSON.parse((await stage.direct("POST", "/photos/_search", all)).text).hits;
  const spaces = hits[0]._source.lookalike[PRIVATE];
  const id = Object.keys(spaces).find((key) => spaces[key]?.image_0) as string;
  const embedded: Photos["embedded"] = [];
  for (const { _id, _source } of hits)
    embedded[_id] = { ..._source.lookalike[PRIVATE][id].image_0, fields: items[_id]?.fields };
  return { model: { id } as ModelInfo, embedded };
}

/** A product is a real one with two others' vectors blended in. Some share a "no photo" image. */
export function makeShop(
  { name, size }: Pick<Shop, "name" | "size">,
  { model, embedded }: Photos,
  catalogue: Item[],
  host: ImageHost,
): Shop {
  const random = seeded(size);
  const anyPhoto = () => embedded[Math.floor(random() * embedded.length)] as Photos["embedded"][0];
  const titles = spread(catalogue, 5_000).map(({ fields }) => ({ text: fields.title }));
  const texts = [...madeUp(titles as ProductText[], size)];
  const shop: Shop = { name, size, model, products: [], records: [] };
  for (const [at, { brand, text }] of texts.entries()) {
    const { fields, vector: own, colors } = anyPhoto();
    const vector = new Float32Array(own);
    for (const other of listOf(BLENDED.photos, anyPhoto))
      addTo(vector, other.vector, BLENDED.weight);
    const record = { vector: toUnit(vector), colors, digest: digestOf(`${at}`) };
    shop.records.push((at % SHARED_PHOTO_ONE_IN === 0 && shop.records[0]) || record);
    shop.products.push({
      // The host has no such file, so a miss of the cache fails the benchmark at once.
      image: `${host.urlOf(at)}.jpg`,
      title: `${fields.title}`,
      category: `${fields.category}`,
      colour: `${fields.colour}`,
      brand,
      description: text,
      design: Math.floor(random() * (size / SIZES_A_DESIGN)),
      price: 5.5 + Math.floor(random() * 200),
    });
  }
  return shop;
}

/** As if the sidecar had embedded the shop's images. It must start again to count them. */
export function fillCache(dataDir: string, { name: profile, model, ...shop }: Shop): void {
  const database = openDatabase(dataDir);
  const cache = createVectorCache(database, Number.MAX_SAFE_INTEGER);
  database.$client.transaction(() => {
    for (const [at, { image }] of shop.products.entries()) {
      const key = createHash("sha256").update(keyText({ profile, model, url: `${image}` }));
      cache.set(key.digest(), { ...(shop.records[at] as ImageRecord), holders: profile });
    }
  })();
  database.$client.close();
}

/** The products are there before the profile, and wait for a backfill. */
export async function openShop({ direct, client }: Stage, { name, products }: Shop): Promise<void> {
  await direct("PUT", `/${name}`, '{"settings":{"number_of_replicas":0}}');
  for (let from = 0; from < products.length; from += BULK)
    await direct("POST", `/${name}/_bulk`, bulkOf(products.slice(from, from + BULK), from));
  await client.admin("PUT", `/_lookalike/profiles/${name}`, {
    indices: [name, `${name}-*`],
    images: ["image"],
    precision_target: PRECISION_TARGET,
    fields: {
      title: "title",
      description: "description",
      category: "category",
      brand: "brand",
      color: "colour",
    },
  });
}
