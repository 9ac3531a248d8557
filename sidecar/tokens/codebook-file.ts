import { z } from "zod";
import { floatsText } from "../floats-text.ts";
import { type Codebook, createCodebook } from "./codebook.ts";

export const STARTER_CODEBOOK = new URL("../../codebooks/starter.json", import.meta.url);

/** Described in codebooks/README.md. */
const codebookFile = z.object({
  format: z.literal("lookalike-codebook"),
  version: z.literal(1),
  model: z.string(),
  provenance: z.string(),
  dims: z.int(),
  m: z.int(),
  k: z.int(),
  centroids: floatsText,
});

export interface CodebookFile {
  codebook: Codebook;
  /** The id of the model whose vectors it was trained on. */
  model: string;
  provenance: string;
}

export function parseCodebookFile(text: string): CodebookFile {
  const { model, provenance, dims, m, k, centroids } = codebookFile.parse(JSON.parse(text));
  return { codebook: createCodebook({ dims, m, k, centroids }), model, provenance };
}

export function formatCodebookFile({ codebook, model, provenance }: CodebookFile): string {
  const { dims, m, k, centroids } = codebook;
  const file = codebookFile.encode({
    format: "lookalike-codebook",
    version: 1,
    model,
    provenance,
    dims,
    m,
    k,
    centroids,
  });
  return `${JSON.stringify(file, null, 2)}\n`;
}
