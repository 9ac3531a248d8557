/** An update indexes a document again from its `_source`, and so drops what the mapping keeps out of that. */
import type { CoveredIndex } from "./coverage.ts";
import { dialectOf } from "./dialect.ts";
import { patternMatches } from "./profile.ts";
import { STATUS, STATUS_FIELDS } from "./status-fields.ts";
import { PRIVATE, ROOT, slotField } from "./stored-shape.ts";

const SLOT_PARTS = ["source", "vector", "tokens", "colors"] as const;

/** A pattern takes in all that lies under the objects which it matches. */
const matchesAny = (patterns: string[], path: string): boolean =>
  patterns.some((pattern) => patternMatches(pattern, path) || patternMatches(`${pattern}.*`, path));

/** One of ours that an update would lose. With no `_source` at all, the cluster takes no updates. */
export function fieldLostOnUpdate(index: CoveredIndex): string | undefined {
  const { mapping, layout } = index;
  const parts =
    dialectOf(index) === "knn" ? SLOT_PARTS : ([...SLOT_PARTS, "vector_bytes"] as const);
  const { enabled, includes = [], excludes = [] } = mapping._source ?? {};
  if (enabled === false || includes.length + excludes.length === 0) return undefined;
  const ours = [
    ...layout.fields
      .flatMap(({ slots }) => slots)
      .flatMap((slot) => parts.map((part) => slotField(layout.space, slot, part))),
    ...Object.keys(STATUS_FIELDS).flatMap((key) => [
      `${ROOT}.${key}`,
      `${ROOT}.${PRIVATE}.${STATUS}.${key}`,
    ]),
  ];
  return ours.find(
    (path) => matchesAny(excludes, path) || (includes.length > 0 && !matchesAny(includes, path)),
  );
}
