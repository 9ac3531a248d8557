import { idsOf, ok } from "./http.ts";
import { nearest, randomVectors } from "./vectors.ts";

/** Few dimensions keep these suites quick. */
export const DIMS = 12;
export const TARGET = 0.9;

const random = randomVectors(5);
const centres = Array.from({ length: 8 }, () => random.any(DIMS));
export const vectorNear = (at) => random.around(centres[at % centres.length], 0.5);
export const catalogue = (size) =>
  Array.from({ length: size }, (_, at) => ({
    id: `p${at}`,
    embedding: vectorNear(at),
    lot: at % 7,
  }));

export const clusteredProfile = {
  vector: { field: "embedding", dims: DIMS },
  precision_target: TARGET,
};

/** Searches through the sidecar, and judges the hits by brute force. */
export async function judged(shop, index, products, clause, call = shop.call) {
  const body = { size: 100, _source: false, query: { lookalike: clause } };
  const reply = await ok(call("POST", `/${index}/_search`, body));
  const vector = clause.vector ?? products.find(({ id }) => id === clause.id).embedding;
  const truth = nearest(
    products.filter(({ id }) => id !== clause.id),
    vector,
    100,
  ).map(({ id }) => id);
  const precision = idsOf(reply).filter((id) => truth.includes(id)).length / truth.length;
  return { plan: reply.headers["lookalike-plan"], precision, ids: idsOf(reply) };
}
