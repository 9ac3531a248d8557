/**
 * Keeps `lookalike.state`, `.error` and `.color` out of a shop's searches over all fields, such as
 * `q=red`, while they stay keywords to whoever names them.
 *
 * The cluster leaves out a field whose real name starts with `_`, and a `passthrough` object lends
 * its fields' names to the root. An alias would too, but no document may hold an alias's name. So
 * the public keys are not mapped, and a private copy of each feeds the keyword of that name.
 * docs/engines.md says which searches still match them, and why.
 */
import type { estypes } from "@elastic/elasticsearch";
import { quickJson } from "./quick-json.ts";
import { PRIVATE, ROOT, type Stored } from "./stored-shape.ts";

/** In the mapping only, never in a document. */
export const INDEXED = `_${ROOT}`;
/** At the top of a mapping. */
export const ADDED_FIELDS = [ROOT, INDEXED];
/** Under the private fields: holds the copies. */
export const STATUS = "status";

type Properties = Record<string, estypes.MappingProperty>;

export const STATUS_FIELDS = {
  state: { type: "keyword" },
  error: { type: "keyword", ignore_above: 1024 },
  color: { type: "keyword" },
} satisfies Properties;

const KEYS = Object.keys(STATUS_FIELDS) as (keyof typeof STATUS_FIELDS)[];

/** How every value of `lookalike`, whole or partial, is written. */
export function storedJson(stored: Stored | null): string {
  const present = KEYS.filter((key) => stored?.[key] !== undefined);
  if (!stored || present.length === 0) return quickJson(stored);
  const copies = Object.fromEntries(present.map((key) => [key, stored[key]]));
  return quickJson({ ...stored, [PRIVATE]: { ...stored[PRIVATE], [STATUS]: copies } });
}

/**
 * A `binary` field is itself neither indexed nor searched. Under a synthetic source it has doc values
 * by default, and would then refuse the whole document, since its text is no base64.
 */
export const copiesMapping: estypes.MappingObjectProperty = {
  properties: Object.fromEntries(
    KEYS.map((key) => [
      key,
      { type: "binary", doc_values: false, copy_to: `${INDEXED}.${ROOT}.${key}` },
    ]),
  ),
};

export const indexedMapping: estypes.MappingPassthroughObjectProperty = {
  type: "passthrough",
  // Any number that the index's other passthrough objects do not have.
  priority: 9280,
  dynamic: false,
  properties: Object.fromEntries(KEYS.map((key) => [`${ROOT}.${key}`, STATUS_FIELDS[key]])),
};
