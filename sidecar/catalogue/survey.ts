import { isLosslessNumber } from "lossless-json";
import type { Problem, Reader } from "./entries.ts";
import { leavesOf } from "./field-paths.ts";

type Kind = "text" | "integer" | "decimal" | "other";

export interface Survey {
  /** Products and bad lines together. */
  total: number;
  /** Every dotted path that has a value, with the kinds of value in the order first met. */
  fields: Map<string, Set<Kind>>;
  firstProblem?: Problem;
}

/** Reads to the end, so that what is wrong with the file as a whole shows before any write. */
export async function survey(reader: Reader): Promise<Survey> {
  const found: Survey = { total: 0, fields: new Map() };
  for await (const entry of reader.entries()) {
    found.total++;
    if ("cause" in entry) {
      found.firstProblem ??= entry;
      continue;
    }
    for (const { path, value } of leavesOf(entry.source)) {
      if (value === null) continue;
      found.fields.set(path, (found.fields.get(path) ?? new Set<Kind>()).add(kindOf(value)));
    }
  }
  return found;
}

function kindOf(value: unknown): Kind {
  if (isLosslessNumber(value)) return /[.e]/i.test(value.value) ? "decimal" : "integer";
  return typeof value === "string" ? "text" : "other";
}
