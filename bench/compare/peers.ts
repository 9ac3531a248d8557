/** Elasticsearch's own ways to find neighbours, called directly. */
import { type Codebook, firstToken } from "../../sidecar/tokens/codebook.ts";
import { encode } from "../../sidecar/tokens/distances.ts";
import type { Send } from "../stage.ts";
import { K } from "../truth.ts";
import { type Contender, race, type Timing } from "./timing.ts";
import { type Search, vectorJson } from "./workload.ts";

export const TARGET = 0.99;
export const GRAPHS = ["int8_hnsw", "bbq_hnsw"];
export const FLAT = "int8_flat";
export const PUBLISHED = "published";

/** The most that the engine takes. */
const MAX_DEPTH = 10_000;
const OVERSAMPLES = [1, 1.2, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20, 25, 30, 40, 60, 100];
const WIDENING = 1.5;
/** A setting that is this far off on the first searches is not given the rest. */
const SCREENING = { searches: 60, within: 0.01 };

export interface Tuned {
  contender: Contender;
  /** Every setting that was tried. */
  tried: Timing[];
}

export function contenderFor(
  name: string,
  send: Send,
  index: string,
  searches: Search[],
  sectionsFor: (search: Search, at: number) => string,
): Contender {
  return {
    name,
    send,
    path: `/${index}/_search`,
    bodies: searches.map(
      (search, at) => `{"size":${K},"_source":false,${sectionsFor(search, at)}}`,
    ),
    precisionOf: (reply, at) => searches[at]?.precisionOf(reply) ?? 0,
  };
}

/** `options` with a vector in front. */
export const withVector = (key: string, vector: Float32Array, options: object): string =>
  `{"${key}":${vectorJson(vector)},${JSON.stringify(options).slice(1)}`;

const knn = (vector: Float32Array, options: object): string =>
  `{"knn":${withVector("query_vector", vector, { field: "embedding", ...options })}}`;

/**
 * The fastest setting that reaches the target on these very searches, or else the most precise. On
 * one shard the `knn` query is the quicker form.
 */
export async function tunePeer(
  direct: Send,
  type: string,
  searches: Search[],
  warmUp: number,
): Promise<Tuned> {
  const tried: (Timing & { precision: number; searches: number; contender: Contender })[] = [];
  const fastest = () =>
    tried.filter(({ precision }) => precision >= TARGET).sort((a, b) => a.p50 - b.p50)[0];

  async function attempt(candidates: number, oversample: number): Promise<(typeof tried)[number]> {
    const name = `${type} (${type === FLAT ? "" : `${candidates} candidates, `}oversample ${oversample})`;
    const options = { k: K, num_candidates: candidates, rescore_vector: { oversample } };
    const contender = contenderFor(
      name,
      direct,
      type,
      searches,
      ({ vector, filter }) => `"query":${knn(vector, { ...options, filter })}`,
    );
    let [timing] = await race([contender], SCREENING.searches, tried.length > 0 ? 0 : warmUp);
    const isClose = (timing?.precision ?? 0) >= TARGET - SCREENING.within;
    if (isClose) [timing] = await race([contender], searches.length);
    const judged = isClose ? searches.length : SCREENING.searches;
    const result = { precision: 0, ...(timing as Timing), searches: judged, contender };
    tried.push(result);
    return result;
  }

  for (const oversample of OVERSAMPLES) {
    // The engine takes at least as many candidates as it rescores.
    let candidates = Math.round(K * oversample);
    let last = await attempt(candidates, oversample);
    if (last.precision >= TARGET || last.p50 > (fastest()?.p50 ?? Infinity)) break;
    if (type === FLAT) continue;
    // More candidates are tried for as long as they promise to close the gap.
    for (
      let gain = 1;
      gain > (TARGET - last.precision) / 8 && last.precision < TARGET && candidates < MAX_DEPTH;
    ) {
      candidates = Math.min(MAX_DEPTH, Math.round(candidates * WIDENING));
      const wider = await attempt(candidates, oversample);
      // Both precisions must be of the same searches.
      gain = wider.searches === last.searches ? wider.precision - last.precision : 1;
      last = wider;
    }
    if (last.precision < TARGET) continue;
    // The last step may have been too long.
    for (const step of [WIDENING ** (1 / 2), WIDENING ** (1 / 4)]) {
      const fewer = Math.round(candidates / step);
      if ((await attempt(fewer, oversample)).precision >= TARGET) candidates = fewer;
    }
  }
  const best = fastest() ?? tried.toSorted((a, b) => b.precision - a.precision)[0];
  return { contender: best?.contender as Contender, tried };
}

/** As the paper has them: a keyword for each position. */
export async function publishedTokens(
  codebook: Codebook,
  holders: { vector: Float32Array }[],
): Promise<string[][]> {
  const tokens = await encode(
    [codebook],
    holders.map(({ vector }) => vector),
  );
  return tokens.map((own) => own.map((token) => `${token - firstToken(codebook)}`));
}

/**
 * Counts the shared tokens, and rescores the largest window that the engine allows, which gives its
 * best precision. The rescoring is in int8, and so faster than the paper's.
 */
export async function publishedPeer(
  direct: Send,
  codebook: Codebook,
  searches: Search[],
): Promise<Contender> {
  const tokens = await publishedTokens(codebook, searches);
  return contenderFor(PUBLISHED, direct, PUBLISHED, searches, ({ vector }, at) => {
    const should = tokens[at]?.map((token) => ({
      constant_score: { filter: { term: { token } } },
    }));
    const rescore = `{"query_weight":0,"rescore_query":${knn(vector, {})}}`;
    return `"query":${JSON.stringify({ bool: { should } })},"rescore":{"window_size":${MAX_DEPTH},"query":${rescore}}`;
  });
}
