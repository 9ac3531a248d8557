import { z } from "zod";
import { invalidRequest, LookalikeError } from "../errors.ts";
import { floatsText } from "../floats-text.ts";
import { type Codebook, createCodebook } from "./codebook.ts";

export const STARTER_CODEBOOK = new URL("../../codebooks/starter.json", import.meta.url);

/** Described in codebooks/README.md. */
const codebookFile = z.object({
  format: z.literal("lookalike-codebook", 'must be "lookalike-codebook"'),
  version: z.literal(1, "must be 1: a newer Lookalike may have written this file"),
  model: z.string().max(200),
  provenance: z.string().max(1_000),
  dims: z.int(),
  m: z.int(),
  k: z.int(),
  training_error: z.number().positive().optional(),
  centroids: floatsText,
});

export interface CodebookFile {
  codebook: Codebook;
  /** The id of the model whose vectors it was trained on. */
  model: string;
  provenance: string;
  /** The quantisation error of the index that it was trained on, at that time. */
  trainingError?: number;
}

function readFields(text: string): z.infer<typeof codebookFile> {
  try {
    return codebookFile.parse(JSON.parse(text));
  } catch (cause) {
    let problem = "its [centroids] are cut short";
    if (cause instanceof SyntaxError) problem = `it is not JSON in UTF-8: ${cause.message}`;
    if (cause instanceof z.ZodError) problem = invalidRequest(cause).message;
    throw new LookalikeError("invalid_codebook", `not a codebook file: ${problem}`, { cause });
  }
}

export function parseCodebookFile(text: string): CodebookFile {
  const { model, provenance, training_error: trainingError, ...shape } = readFields(text);
  return { codebook: createCodebook(shape), model, provenance, trainingError };
}

export function formatCodebookFile(file: CodebookFile): string {
  const { codebook, model, provenance, trainingError: training_error } = file;
  const fields = codebookFile.encode({
    format: "lookalike-codebook",
    version: 1,
    model,
    provenance,
    training_error,
    ...codebook,
  });
  return `${JSON.stringify(fields, null, 2)}\n`;
}
