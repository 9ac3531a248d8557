import { z } from "zod";
import type { CodebookRow } from "../store/codebooks.ts";
import { codebookStates } from "../store/schema.ts";

export const codebookView = z.object({
  id: z.int(),
  m: z.int(),
  k: z.int(),
  state: z.enum(codebookStates),
  provenance: z.string(),
  training_error: z.number().nullable(),
  created_at: z.iso.datetime(),
  activated_at: z.iso.datetime().nullable(),
});
export type CodebookView = z.infer<typeof codebookView>;

export const viewOf = (row: CodebookRow): CodebookView =>
  codebookView.parse({
    ...row,
    training_error: row.trainingError,
    created_at: row.createdAt.toISOString(),
    activated_at: row.activatedAt?.toISOString() ?? null,
  });
