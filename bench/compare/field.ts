/** Builds and tunes every contender on one data set. */
import { defaultModel } from "../../sidecar/embedding/default-model.ts";
import type { Codebook } from "../../sidecar/tokens/codebook.ts";
import { trainFast } from "../../sidecar/tokens/train-fast.ts";
import { spread } from "../data-set.ts";
import { type Stage, secondsFor } from "../stage.ts";
import {
  type Built,
  build,
  ourTemplate,
  PROFILE,
  peerTemplate,
  putCodebookInPlace,
} from "./indices.ts";
import { contenderFor, FLAT, GRAPHS, PUBLISHED, publishedTokens, withVector } from "./peers.ts";
import type { Contender } from "./timing.ts";
import { BULK, bulksOf, type Search, type Shelved } from "./workload.ts";

const PUBLISHED_TRAINING = { m: 64, k: 256, seed: 1, rounds: 8 };
const PUBLISHED_SAMPLE = 20_000;

/** `plain` has no mapping of the shop's making, so the shop's own vector stays in `_source`. */
export const VARIANTS = ["sorted", "unsorted", "plain"] as const;
type Variant = (typeof VARIANTS)[number];

export const indexOf = (variant: Variant): string => `${PROFILE}-${variant}`;

export const ours = ({ through }: Stage, variant: Variant, searches: Search[]): Contender =>
  contenderFor(
    indexOf(variant),
    through,
    indexOf(variant),
    searches,
    ({ vector, filter }) =>
      `"query":{"lookalike":${withVector("vector", vector, { mode: "similar", filter })}}`,
  );

export async function buildOurs(
  stage: Stage,
  products: Shelved[],
  bulks: Buffer[],
): Promise<Built[]> {
  const dims = products[0]?.vector.length ?? 0;
  const model = dims === defaultModel.dims ? defaultModel.name : undefined;
  await stage.client.admin("PUT", `/_lookalike/profiles/${PROFILE}`, {
    indices: [`${PROFILE}-*`],
    vector: { field: "embedding", dims, model },
    // So that the tuner cannot meet the queries that are reported on.
    audits: { real_searches: 0 },
  });
  await putCodebookInPlace(stage, products, dims);
  const built: Built[] = [];
  for (const variant of VARIANTS) {
    const template =
      variant === "plain"
        ? { settings: {}, mappings: {} }
        : await ourTemplate(stage, variant === "sorted");
    const index = indexOf(variant);
    built.push(await build(stage, stage.through, index, template, bulks));
    const seconds = await secondsFor(() =>
      stage.runJob({ type: "tune", profile: PROFILE, index, seed: 1 }),
    );
    console.log(`${index} was tuned in ${seconds} s`);
  }
  return built;
}

export async function buildPeers(
  stage: Stage,
  products: Shelved[],
  bulks: Buffer[],
): Promise<{ built: Built[]; published: Codebook }> {
  const dims = products[0]?.vector.length ?? 0;
  const built: Built[] = [];
  for (const type of [...GRAPHS, FLAT])
    built.push(await build(stage, stage.direct, type, peerTemplate(type, dims), bulks));

  const sample = spread(products, PUBLISHED_SAMPLE).map(({ vector }) => vector);
  const published = await trainFast(sample, PUBLISHED_TRAINING);
  const tokened: Buffer[] = [];
  for (let from = 0; from < products.length; from += BULK) {
    const some = products.slice(from, from + BULK);
    const tokens = await publishedTokens(published, some);
    tokened.push(
      ...bulksOf(
        some,
        BULK,
        tokens.map((own) => `"token":${JSON.stringify(own)},`),
      ),
    );
  }
  const template = peerTemplate(FLAT, dims, { token: { type: "keyword", doc_values: false } });
  built.push(await build(stage, stage.direct, PUBLISHED, template, tokened));
  return { built, published };
}
