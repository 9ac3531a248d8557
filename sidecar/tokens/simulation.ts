/** What a token search would find and cost, worked out on a sample with no cluster. */
import { type Codebook, distancesTo, firstToken } from "./codebook.ts";
import { distancesToCells, nearestCentroids } from "./distances.ts";
import { chooseProbes, enoughFor, nearestFirst } from "./probes.ts";
import { roundingTokens } from "./rounding.ts";
import { sharesToTry, thresholdsToTry } from "./shapes.ts";
import { rowsOf } from "./vectors.ts";

/** Reading one posting costs about this much of scoring one vector. */
const POSTING_COST = 0.5;
const WIDEST = 0.5;

export interface Course {
  images: Float32Array[];
  queries: { vector: Float32Array; truth: Float64Array }[];
}

export interface Simulated {
  share?: number;
  t: number;
  precision: number;
  /** Vectors scored and postings read, where scoring every vector is 1. */
  work: number;
}

/** Both hold rows of `dims`. */
export function courseOf(
  images: Float32Array,
  queries: Float32Array,
  { dims, neighbours }: { dims: number; neighbours: number },
): Course {
  const all = { dims, m: 1, k: images.length / dims, centroids: images };
  return {
    images: rowsOf(images, dims),
    queries: rowsOf(queries, dims).map((vector) => ({
      vector,
      truth: nearestFirst(distancesTo(all, vector, 0), neighbours).slice(),
    })),
  };
}

/** `postingsFor` gives the images under each of a query's tokens. */
function simulate(
  { images, queries }: Course,
  m: number,
  postingsFor: (vector: Float32Array, at: number) => number[][],
): Simulated[] {
  const points = thresholdsToTry(m).map((t) => ({ t, precision: 0, work: 0 }));
  for (const [at, { vector, truth }] of queries.entries()) {
    const matches = new Uint16Array(images.length);
    const reaching = new Uint32Array(m + 1);
    let postings = 0;
    for (const list of postingsFor(vector, at)) {
      postings += list.length;
      for (const image of list) (reaching[++(matches[image] as number)] as number)++;
    }
    for (const point of points) {
      const found = truth.filter((image) => (matches[image] as number) >= point.t);
      const cost = (reaching[point.t] as number) + POSTING_COST * postings;
      point.precision += found.length / truth.length / queries.length;
      point.work += cost / images.length / queries.length;
    }
  }
  return points;
}

export async function simulateCodebook(course: Course, codebook: Codebook): Promise<Simulated[]> {
  const { m, k } = codebook;
  const cells = Array.from({ length: m * k }, (): number[] => []);
  for (const [position, nearest] of (await nearestCentroids(codebook, course.images)).entries()) {
    for (const [image, centroid] of nearest.entries()) cells[position * k + centroid]?.push(image);
  }
  const imagesInCell = Uint32Array.from(cells, ({ length }) => length);
  const queries = await Promise.all(
    course.queries.map(({ vector }) => distancesToCells(codebook, vector)),
  );
  const points: Simulated[] = [];
  for (const share of sharesToTry(codebook, WIDEST)) {
    const enough = enoughFor(codebook, queries, imagesInCell, share * course.images.length);
    const found = simulate(course, m, (_, at) =>
      chooseProbes(codebook, queries[at] as Float32Array, imagesInCell, enough)
        .tokens.flat()
        .map((token) => cells[token - firstToken(codebook)] as number[]),
    );
    points.push(...found.map((point) => ({ ...point, share })));
    // Any wider share only costs more than a scan, or finds no more.
    if (found.every(({ work, precision }) => work > 1 || precision > 0.9995)) break;
  }
  return points;
}

export function simulateRounding(course: Course, m: number, decimals: number): Simulated[] {
  const postings: number[][] = [];
  for (const [image, vector] of course.images.entries()) {
    for (const token of roundingTokens(vector, m, decimals)) {
      postings[token] ??= [];
      postings[token].push(image);
    }
  }
  return simulate(course, m, (vector) =>
    roundingTokens(vector, m, decimals).map((token) => postings[token] ?? []),
  );
}
