import { isLosslessNumber } from "lossless-json";
import type { Source } from "./entries.ts";

export interface Leaf {
  /** Dotted, and blind to arrays, as Elasticsearch names fields. */
  path: string;
  value: unknown;
  replace(value: unknown): void;
}

export function isObject(value: unknown): value is Source {
  return typeof value === "object" && value !== null && !isLosslessNumber(value);
}

export function* leavesOf(holder: Source, prefix = ""): Generator<Leaf> {
  for (const [key, value] of Object.entries(holder)) {
    const path = Array.isArray(holder) ? prefix : prefix ? `${prefix}.${key}` : key;
    if (isObject(value)) yield* leavesOf(value, path);
    else yield { path, value, replace: (other) => Object.assign(holder, { [key]: other }) };
  }
}

export function imagesOf(source: Source, imageFields: string[]): (Leaf & { value: string })[] {
  return [...leavesOf(source)].filter(
    (leaf): leaf is Leaf & { value: string } =>
      imageFields.includes(leaf.path) && typeof leaf.value === "string" && leaf.value.trim() !== "",
  );
}
