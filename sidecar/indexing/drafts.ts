import type { Dialect } from "../cluster/engine.ts";
import { hostKey } from "../images/references.ts";
import {
  isForStandby,
  type Space,
  STANDBY_HOST,
  type Stored,
  slotsIn,
  type Waiting,
} from "../profiles/stored-shape.ts";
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
export const needsNothing = ({ sources, stored, standby }: Subject): boolean =>
  [stored, standby ?? stored].every(
    (slots) => unchangedSlots({ sources, stored: slots }).length === sources.length,
  );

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
  dialect: Dialect;
  othersWrite?: boolean;
  colorOf: ColorOf;
}

function waitingFor({ unfinished, passing, standby }: Filled): Waiting | undefined {
  const host = unfinished ?? passing;
  if (host !== undefined) return { host };
  // The product is not pending, so only its due time puts it in the queue.
  return standby && waitingFor(standby) && { host: STANDBY_HOST, due: Date.now() };
}

/** `outcome` is the document's slots, or why it gets none in this write. */
export function draftOf(
  document: Document,
  { sources, stored, mappedSlots, deferrable, dialect, othersWrite, colorOf }: Circumstances,
  outcome: Filled | string,
): Draft {
  const { layout, partial, fields } = document;

  function added(result: Result): Stored | undefined {
    if (!partial) return addedToWhole({ layout, dialect, colorOf }, result);
    // Whether the other fields' images are finished cannot be told from here. The worker can.
    const blind = deferrable && !stored && fields.length < layout.fields.length;
    // That must not wait for the model on standby.
    const waitsForActive = result.waiting && !isForStandby(result.waiting);
    const waiting = blind && !waitsForActive ? { host: 0 } : result.waiting;
    return addedToPartial(
      { layout, dialect, colorOf, fields, mappedSlots, stored, othersWrite },
      { ...result, waiting },
    );
  }

  function without(error: string): Stored | undefined {
    const keptIn = (space: Space | undefined): string[] =>
      partial && space ? unchangedSlots({ sources, stored: slotsIn(stored, space) }) : [];
    const kept = keptIn(layout.space);
    const rest = { slots: {}, kept, standby: { slots: {}, kept: keptIn(layout.standby) } };
    const first = sources.find(({ slot }) => !kept.includes(slot));
    if (!first) return added(rest);
    if (!deferrable) return added({ ...rest, slots: { [first.slot]: { error } } });
    // A shop's own vector may well be the same, and stays until the worker has compared it.
    if (partial && "ownVector" in first) kept.push(first.slot);
    return added({ ...rest, waiting: { host: "url" in first ? hostKey(first.url) : 0 } });
  }

  const lighter: Draft["lighter"] = () => [without(NO_ROOM), bareMarker(deferrable)];
  if (typeof outcome === "string") return { document, added: without(outcome), lighter };
  const { slots, standby } = outcome;
  const waiting = deferrable ? waitingFor(outcome) : undefined;
  return { document, added: added({ slots, standby, waiting }), lighter };
}
