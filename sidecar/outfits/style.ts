/**
 * Style2Vec, after Lee, Seol and Lee (2017). Departures: the heads are small and read a frozen
 * embedding, the target vector is of unit length, and the context head is a symmetric matrix on top
 * of it. So one stored vector serves both modes, and A goes with B as well as B goes with A.
 */

import { LookalikeError } from "../errors.ts";
import type { Dense } from "../learning/dense.ts";
import { addTo, dot, through, toUnit } from "../learning/dense.ts";
import type { Look } from "./product.ts";
import { type Reader, read } from "./reader.ts";

/** Of the stored vector and of the queries. */
export const STYLE_DIMS = 128;

export interface Heads {
  hidden: Dense;
  target: Dense;
  context: Dense;
}

export interface StyleModel {
  reader: Reader;
  heads: Heads;
}

export interface StyleExample {
  /** From `styleVector`. */
  style: ArrayLike<number>;
  /** 1 by default. A negative one pushes away. */
  weight?: number;
}

export function targetOf({ hidden, target }: Heads, reading: Float32Array): Float32Array {
  const features = through(hidden, reading).map((value) => Math.max(0, value));
  return toUnit(through(target, features));
}

/** What a document stores. Of unit length, so an inner product with it is a cosine. */
export const styleVector = ({ reader, heads }: StyleModel, look: Look): Float32Array =>
  targetOf(heads, read(reader, look));

/** Of unit length. "x is to y as z is to what" is y and z, and x with the weight -1. */
export function sameStyleQuery(examples: StyleExample[]): Float32Array {
  const total = new Float32Array(STYLE_DIMS);
  const largest = examples.reduce((most, { weight = 1 }) => Math.max(most, Math.abs(weight)), 0);
  for (const { style, weight = 1 } of examples) addTo(total, style, weight / largest);
  if (dot(total, total) > 1e-8) return toUnit(total);
  throw new LookalikeError("invalid_vector", "the examples cancel out, which leaves no direction");
}

/** Of unit length. Several examples ask for what completes their outfit. */
export const goesWithQuery = (
  { heads }: Pick<StyleModel, "heads">,
  examples: StyleExample[],
): Float32Array => toUnit(through(heads.context, sameStyleQuery(examples)));
