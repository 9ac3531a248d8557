import { hostKey } from "../images/references.ts";
import type { Stored } from "../profiles/stored-shape.ts";
import { addedToPartial, addedToWhole, type Result } from "./added-field.ts";
import type { Document } from "./documents.ts";
import type { Filled } from "./slots.ts";
import type { Source } from "./sources.ts";

const NO_ROOM =
  "there was no room for its vectors under the cluster's size limit: send it in a smaller request";

/** What one document of a write would gain. */
export interface Draft {
  document: Document;
  added: Stored | undefined;
  /** What to add when there is no room for `added`, and then for that. */
  lighter(): [Stored | undefined, Stored];
}

export interface Circumstances {
  sources: Source[];
  /** What an update merges into. Undefined when that could not be read. */
  stored: Stored | undefined;
  mappedSlots: string[];
  /** Whether the worker may finish it. */
  deferrable: boolean;
}

/** `outcome` is the document's slots, or why it gets none in this write. */
export function draftOf(
  document: Document,
  { sources, stored, mappedSlots, deferrable }: Circumstances,
  outcome: Filled | string = NO_ROOM,
): Draft {
  const { layout, partial, fields } = document;

  function added(result: Result): Stored | undefined {
    if (!partial) return addedToWhole(layout, result);
    // Whether the other fields' images are finished cannot be told from here. The worker can.
    const blind = deferrable && !stored && fields.length < layout.fields.length;
    const waiting = result.waiting ?? (blind ? { host: 0 } : undefined);
    return addedToPartial({ layout, fields, mappedSlots, stored }, { ...result, waiting });
  }

  function without(error: string): Stored | undefined {
    const [first] = sources;
    if (!first) return added({ slots: {} });
    if (!deferrable) return added({ slots: { [first.slot]: { error } } });
    return added({ slots: {}, waiting: { host: "url" in first ? hostKey(first.url) : 0 } });
  }

  const lighter: Draft["lighter"] = () => [
    without(NO_ROOM),
    { state: deferrable ? "pending" : "failed" },
  ];
  if (typeof outcome === "string") return { document, added: without(outcome), lighter };
  const host = deferrable ? (outcome.unfinished ?? outcome.passing) : undefined;
  const waiting = host === undefined ? undefined : { host };
  return { document, added: added({ slots: outcome.slots, waiting }), lighter };
}
