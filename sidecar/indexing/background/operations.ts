/** How a change to `lookalike` is spelt as a bulk item that cannot overwrite or revive anything. */
import type { CoveredIndex } from "../../profiles/coverage.ts";
import { storedJson } from "../../profiles/status-fields.ts";
import { ROOT, type Stored } from "../../profiles/stored-shape.ts";
import type { Json } from "../../proxy/json-spans.ts";
import { editMembers, splice } from "../../proxy/splice.ts";
import { isAddedField } from "../documents.ts";
import type { Method } from "../versioning.ts";
import { isPlainObject } from "../well-formed.ts";
import { decimalsIn, survivesJava } from "./decimals.ts";
import type { StoredDocument } from "./read-documents.ts";

/** Merged into the stored `lookalike`, as an update would. Null removes the field. */
export type Patch = Stored | null;

/** What an update would leave, without its nulls and the objects that they empty. */
export function merged(stored: unknown, patch: unknown): unknown {
  const value = patch === undefined ? stored : patch;
  if (!isPlainObject(value)) return value ?? undefined;
  const [before, changes] = [stored, patch].map((each) => (isPlainObject(each) ? each : {}));
  const entries = Object.keys({ ...before, ...changes })
    .map((key) => [key, merged(before?.[key], changes?.[key])])
    .filter(([, inner]) => inner !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** An update parses the whole source. `10.50` comes out as `10.5`, which a keyword tells apart. */
const wouldBeRespelt = ({ members }: StoredDocument): boolean =>
  members.some((field) => !isAddedField(field) && ![...decimalsIn(field)].every(survivesJava));

/** The stored bytes with only `lookalike` changed, on one line. */
function rewrittenSource(document: StoredDocument, patch: Patch): string {
  const { bytes, start, end } = document.source as Json;
  const value = merged(document.stored, patch) as Stored | undefined;
  const added = value === undefined ? undefined : `"${ROOT}":${storedJson(value)}`;
  const source = { bytes: bytes.subarray(start, end), start: 0, end: end - start };
  const text = splice(source.bytes, editMembers(source, isAddedField, added)).toString();
  // A line feed would end the bulk's line. A carriage return is as blank, and ends a comment too.
  return text.replaceAll("\n", "\r");
}

export function bulkLines(
  index: CoveredIndex,
  method: Method,
  document: StoredDocument,
  patch: Patch,
): string {
  const { id: _id, routing, version, seqNo, primaryTerm } = document;
  if (method === "same_version") {
    const address = JSON.stringify({ _id, routing, version_type: "external_gte" }).slice(0, -1);
    return `{"index":${address},"version":${version}}}\n${rewrittenSource(document, patch)}\n`;
  }
  const address = JSON.stringify({ _id, routing, if_seq_no: seqNo, if_primary_term: primaryTerm });
  // An update runs no pipeline and cannot drop a field, but it cannot remove a key either.
  const reindex = !index.hasFinalPipeline && (patch === null || wouldBeRespelt(document));
  if (reindex) return `{"index":${address}}\n${rewrittenSource(document, patch)}\n`;
  return `{"update":${address}}\n{"doc":{"${ROOT}":${storedJson(patch)}}}\n`;
}
