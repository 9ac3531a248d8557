/** A script, or a body in another format, can store anything under `lookalike`. */
import type { Stored } from "../profiles/stored-shape.ts";

/** `private_v1.styles.<space>.<bank>` is the deepest object. */
const MAX_DEPTH = 4;

const isText = (value: unknown): boolean => typeof value === "string";
/** A negative count of attempts would be retried for ever, with no pause. */
const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;
const isNumbers = (value: unknown): boolean => Array.isArray(value) && value.every(Number.isFinite);

const TEXTS = ["state", "error", "color", "source", "digest", "etag", "modified", "colors", "seal"];
const LEAVES = new Map<string, (value: unknown) => boolean>([
  ...[...TEXTS, "vector_bytes"].map((key) => [key, isText] as const),
  ...["host", "due", "attempts", "stamp"].map((key) => [key, isCount] as const),
  ["kind", Number.isFinite],
  ...["tokens", "vector"].map((key) => [key, isNumbers] as const),
]);

export const isPlainObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function pruned(object: Record<string, unknown>, depth: number): object {
  const entries = Object.entries(object).flatMap(([key, value]) => {
    const isLeaf = LEAVES.get(key);
    if (value === null || isLeaf?.(value)) return [[key, value]];
    return !isLeaf && isPlainObject(value) && depth < MAX_DEPTH
      ? [[key, pruned(value, depth + 1)]]
      : [];
  });
  return Object.fromEntries(entries);
}

/** A stored `lookalike` without the values of a wrong type, which would stop the work on its whole page. */
export const wellFormed = (value: unknown): Stored =>
  isPlainObject(value) ? pruned(value, 0) : {};
