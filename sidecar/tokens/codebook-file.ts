import { z } from "zod";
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
  centroids: z.string(),
});

export interface CodebookFile {
  codebook: Codebook;
  /** The id of the model whose vectors it was trained on. */
  model: string;
  provenance: string;
}

export function parseCodebookFile(text: string): CodebookFile {
  const { model, provenance, dims, m, k, centroids } = codebookFile.parse(JSON.parse(text));
  const values = new Float32Array(new Uint8Array(Buffer.from(centroids, "base64")).buffer);
  return { codebook: createCodebook({ dims, m, k, centroids: values }), model, provenance };
}

export function formatCodebookFile({ codebook, model, provenance }: CodebookFile): string {
  const { dims, m, k, centroids } = codebook;
  const bytes = Buffer.from(centroids.buffer, centroids.byteOffset, centroids.byteLength);
  const file: z.infer<typeof codebookFile> = {
    format: "lookalike-codebook",
    version: 1,
    model,
    provenance,
    dims,
    m,
    k,
    centroids: bytes.toString("base64"),
  };
  return `${JSON.stringify(file, null, 2)}\n`;
}
