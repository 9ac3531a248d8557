import { descriptionValues } from "../color/description.ts";
import { LookalikeError } from "../errors.ts";
import type { Dense } from "../learning/dense.ts";
import { joined, through } from "../learning/dense.ts";
import type { Look } from "./product.ts";

/** Centres a look and turns it onto its principal axes. Every head and classifier starts from this. */
export interface Reader {
  vector: Dense;
  /** Absent where the products had no color descriptions. */
  colors?: Dense;
}

function requireDims({ vector }: Look, dims: number): void {
  if (vector.length === dims) return;
  const reason = `a vector has ${vector.length} dimensions, but the outfit model reads ${dims}`;
  throw new LookalikeError("invalid_vector", reason);
}

export function read({ vector, colors }: Reader, look: Look): Float32Array {
  requireDims(look, vector.matrix.shape[0] as number);
  const seen = through(vector, look.vector);
  if (!colors) return seen;
  const described = look.colors
    ? through(colors, descriptionValues(look.colors))
    : new Float32Array(colors.bias.data.length);
  return joined([seen, described]);
}
