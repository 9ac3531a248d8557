import { mean } from "simple-statistics";
import { z } from "zod";
import { sampleVectors } from "../audits/sample.ts";
import type { Snapshot } from "../audits/snapshot.ts";
import { inTurns } from "../indexing/in-turns.ts";
import { takeCensus } from "../search/census.ts";
import { lacksTokens } from "../search/knn.ts";
import type { Codebook } from "../tokens/codebook.ts";
import { balanceOf, quantisationError } from "../tokens/health.ts";
import { rowsOf } from "../tokens/vectors.ts";
import { type Shelves, shelfOf } from "./shelf.ts";

export const ERROR_SAMPLE = 500;

export const codebookHealth = z.object({
  id: z.int(),
  coverage: z.number().describe("The share of products whose images all have its tokens."),
  balance: z
    .object({ imbalance: z.number(), empty_share: z.number(), largest_share: z.number() })
    .optional(),
  quantisation_error: z.number().describe("The mean squared distance to the centroids."),
  drift: z.number().optional().describe("How much that has grown since training: 0.2 is 20%."),
});
export type CodebookHealth = z.infer<typeof codebookHealth>;

/** The snapshot must hold a product. */
export async function healthOf(
  shelves: Shelves,
  snapshot: Snapshot,
  codebook: Codebook,
): Promise<CodebookHealth> {
  const { index, scope, products } = snapshot;
  const { id, dims } = codebook;
  const unencoded = await snapshot.count(lacksTokens(index.layout.space, index.slots, codebook));
  const { value: census } = await snapshot.paced(() => takeCensus(scope, index, codebook));
  const sample = rowsOf(await sampleVectors(snapshot, ERROR_SAMPLE, "health"), dims);
  const error = mean(await inTurns(sample, (vector) => quantisationError(codebook, vector)));

  // One that came with no figure of its own drifts from the first catalogue that it meets.
  const shelf = shelfOf(shelves, index.layout);
  if (shelf.get(id).trainingError === null && sample.length === ERROR_SAMPLE && error > 0)
    shelf.setTrainingError(id, error);
  const { trainingError } = shelf.get(id);
  return {
    id,
    coverage: 1 - unencoded / products,
    balance: balanceOf(codebook, census.imagesInCell),
    quantisation_error: error,
    drift: trainingError ? error / trainingError - 1 : undefined,
  };
}
