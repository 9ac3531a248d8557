import { hostKey } from "../images/references.ts";
import { type Stored, slotsIn } from "../profiles/stored-shape.ts";
import { addedToPartial, addedToWhole, type ColorOf, type Result } from "./added-field.ts";
import type { Document } from "./documents.ts";
import type { Filled, Subject } from "./slots.ts";
import type { Source } from "./sources.ts";

export const NO_ROOM =
  "there was no room for its vectors under the cluster's size limit: send it in a smaller request";

/** What one document of a write would gain. */
export interface Draft {
  document: Document;
  added: Stored | undefined;
  /** What to add when there is no room for `added`, and then for that. */
  lighter(): [Stored | undefined, Stored];
}

/** The slots that already hold these very images. */
function unchangedSlots({ sources, stored }: Subject): string[] {
  return sources
    .filter(
      (source) =>
        "url" in source &&
        stored[source.slot]?.vector &&
        stored[source.slot]?.source === source.fingerprint,
    )
    .map(({ slot }) => slot);
}

/** An update that only repeats its images needs no vector, and so no room. */
export const needsNothing = (subject: Subject): boolean =>
  unchangedSlots(subject).length === subject.sources.length;

export const bareMarker = (deferrable: boolean): Stored => ({
  state: deferrable ? "pending" : "failed",
});

export interface Circumstances {
  sources: Source[];
  /** What an update merges into. Undefined when that could not be read. */
  stored: Stored | undefined;
  mappedSlots: string[];
  /** Whether the worker may finish it. */
  deferrable: boolean;
  colorOf: ColorOf;
}

/** `outcome` is the document's slots, or why it gets none in this write. */
export function draftOf(
  document: Document,
  { sources, stored, mappedSlots, deferrable, colorOf }: Circumstances,
  outcome: Filled | string,
): Draft {
  const { layout, partial, fields } = document;

  function added(result: Result): Stored | undefined {
    if (!partial) return addedToWhole({ layout, colorOf }, result);
    // Whether the other fields' images are finished cannot be told from here. The worker can.
    const blind = deferrable && !stored && fields.length < layout.fields.length;
    const waiting = result.waiting ?? (blind ? { host: 0 } : undefined);
    return addedToPartial({ layout, colorOf, fields, mappedSlots, stored }, { ...result, waiting });
  }

  function without(error: string): Stored | undefined {
    const kept = partial ? unchangedSlots({ sources, stored: slotsIn(stored, layout.space) }) : [];
    const first = sources.find(({ slot }) => !kept.includes(slot));
    if (!first) return added({ slots: {}, kept });
    if (!deferrable) return added({ slots: { [first.slot]: { error } }, kept });
    // A shop's own vector may well be the same, and stays until the worker has compared it.
    if (partial && "ownVector" in first) kept.push(first.slot);
    return added({ slots: {}, kept, waiting: { host: "url" in first ? hostKey(first.url) : 0 } });
  }

  const lighter: Draft["lighter"] = () => [without(NO_ROOM), bareMarker(deferrable)];
  if (typeof outcome === "string") return { document, added: without(outcome), lighter };
  const host = deferrable ? (outcome.unfinished ?? outcome.passing) : undefined;
  const waiting = host === undefined ? undefined : { host };
  return { document, added: added({ slots: outcome.slots, waiting }), lighter };
}
