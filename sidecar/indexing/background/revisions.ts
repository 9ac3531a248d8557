/** What background work makes of a stored document. */

import { isDeepStrictEqual } from "node:util";
import { type CoveredIndex, withLayout } from "../../profiles/coverage.ts";
import { dialectOf } from "../../profiles/dialect.ts";
import {
  inOrder,
  isForStandby,
  type Layout,
  PRIVATE,
  STANDBY_HOST,
  STYLES,
  type Stored,
  slotsIn,
  stylesIn,
  type Waiting,
  waitingIn,
} from "../../profiles/stored-shape.ts";
import { addedToPartial } from "../added-field.ts";
import { isAddedField } from "../documents.ts";
import { valuesAt } from "../field-values.ts";
import { addTokens } from "../image-slots.ts";
import { inTurns } from "../in-turns.ts";
import type { Filled, Filling, Subject } from "../slots.ts";
import { sourcesOf } from "../sources.ts";
import { mapStandby } from "../standby.ts";
import { styleChanges } from "../styles.ts";
import type { Background } from "./background.ts";
import { sameIndex } from "./conditional-write.ts";
import { forcedWrite } from "./forced-write.ts";
import { merged } from "./operations.ts";
import type { StoredDocument } from "./read-documents.ts";
import type { Revise } from "./rewriter.ts";

/** 2 s, 6 s, 18 s and so on: the last attempt comes after about 16 hours. */
const FIRST_RETRY_MS = 2_000;
const RETRY_GROWTH = 3;
const MAX_ATTEMPTS = 10;

export function subjectOf(layout: Layout, { members, stored }: StoredDocument): Subject {
  const fields = layout.fields.map((field) => ({
    ...field,
    values: valuesAt(members, field.path) ?? [],
  }));
  return {
    sources: sourcesOf(layout, fields),
    stored: slotsIn(stored, layout.space),
    standby: layout.standby && slotsIn(stored, layout.standby),
  };
}

function waitingAfter(
  { unfinished, passing }: Filled,
  before: Waiting | undefined,
  { fetched, failed }: { fetched: boolean; failed: boolean },
): Waiting | undefined {
  if (unfinished !== undefined) {
    // An image that has changed since it failed owes nothing to the old one's back-off.
    const startsOver = !before || (!fetched && before.attempts);
    return { ...(startsOver ? { due: Date.now() } : before), host: unfinished };
  }
  if (!fetched) return failed ? before : undefined;
  const attempts = (before?.attempts ?? 0) + 1;
  if (passing === undefined || attempts > MAX_ATTEMPTS) return undefined;
  return {
    host: passing,
    attempts,
    due: Date.now() + FIRST_RETRY_MS * RETRY_GROWTH ** (attempts - 1),
  };
}

const hasFailure = ({ slots }: Filled): boolean => Object.values(slots).some(({ error }) => error);

/** The model on standby has its turn, and a back-off of its own, once the active one waits for nothing. */
function waitingOf(
  filled: Filled,
  before: Waiting | undefined,
  fetched: boolean,
): Waiting | undefined {
  const { standby } = filled;
  const [own, standbys] = isForStandby(before) ? [undefined, before] : [before, undefined];
  const waiting = waitingAfter(filled, own, { fetched, failed: hasFailure(filled) });
  if (waiting || !standby) return waiting;
  // After a switch, the failure that is being retried may be the active model's.
  const behind = waitingAfter(standby, standbys, {
    fetched,
    failed: [filled, standby].some(hasFailure),
  });
  return behind && { ...behind, host: STANDBY_HOST };
}

export const isEnriched = (stored: Stored | undefined): boolean => Boolean(stored?.state);

export interface Enriching extends Omit<Filling, "index"> {
  /** Judged on the document as it is now, which may not be as a search saw it. */
  wants(stored: Stored | undefined): boolean;
}

/** Brings `lookalike` into line with the document's images. Tokens and tags are always worked out afresh. */
export function enriching(
  { registry, coverage, mappings, fillSlots, tagger }: Background,
  given: CoveredIndex,
  how: Enriching,
): Revise {
  return async (documents) => {
    const layout = registry.current(given.layout);
    const index = withLayout(given, layout);
    const wanted = documents.filter(({ stored }) => how.wants(stored));
    const subjects = await inTurns(wanted, (document) => subjectOf(layout, document));
    const filled = await fillSlots(layout, subjects, { ...how, index });
    if (layout.standby)
      await mapStandby(mappings, await sameIndex(coverage, given), layout, filled);
    const patches = await inTurns(wanted, ({ id, stored = {} }, at) => {
      const result = filled[at] as Filled;
      const waiting = waitingOf(result, waitingIn(stored), how.fetch !== undefined);
      const merge = {
        layout,
        dialect: dialectOf(index),
        colorOf: tagger(index, id),
        fields: layout.fields,
        mappedSlots: [],
        stored,
      };
      const patch = addedToPartial(merge, { ...result, waiting });
      return isDeepStrictEqual(merged(stored, patch), merged(stored, undefined))
        ? undefined
        : patch;
    });
    const byDocument = new Map(wanted.map((document, at) => [document, patches[at]]));
    return documents.map((document) => byDocument.get(document));
  };
}

/** Changes nothing but the tag, from what the document holds. */
export function retagging({ registry, tagger }: Background, given: CoveredIndex): Revise {
  return (documents) => {
    const layout = registry.current(given.layout);
    const index = withLayout(given, layout);
    return inTurns(documents, ({ id, stored }) => {
      if (!isEnriched(stored)) return undefined;
      const color = tagger(index, id)(inOrder(layout, slotsIn(stored, layout.space))) ?? null;
      return color === (stored?.color ?? null) ? undefined : { color };
    });
  };
}

/** Changes nothing but the tokens, from the vectors that the document holds. */
export function reencoding({ layout: { space }, slots }: CoveredIndex): Revise {
  return async (documents) => {
    const held = documents.map(({ stored }) =>
      slots.flatMap((name) => {
        const { vector, tokens = null } = slotsIn(stored, space)[name] ?? {};
        return vector?.length === space.dims ? { name, vector, tokens: null, before: tokens } : [];
      }),
    );
    await addTokens(space, held.flat());
    return held.map((own) => {
      const changed = own.filter(({ tokens, before }) => !isDeepStrictEqual(tokens, before));
      if (changed.length === 0) return undefined;
      const changes = changed.map(({ name, tokens }) => [name, { tokens }]);
      return { [PRIVATE]: { [space.id]: Object.fromEntries(changes) } };
    });
  };
}

/** For products whose style vectors searches do not see. A copy made past the sidecar may hold them unindexed. */
export function restyling(index: CoveredIndex): Revise {
  const { layout } = index;
  return (documents) =>
    inTurns(documents, ({ stored = {} }) => {
      const changes = styleChanges(layout, slotsIn(stored, layout.space), stored, dialectOf(index));
      if (Object.keys(changes).length === 0) return forcedWrite(stored);
      return { [PRIVATE]: { [STYLES]: { [layout.space.id]: changes } } };
    });
}

/** Takes out the slots and style vectors of models that the profile no longer writes. */
export const stripping =
  (spaces: string[]): Revise =>
  async (documents) =>
    documents.map(({ stored }) => {
      const held = spaces.filter((id) => stored?.[PRIVATE]?.[id]);
      if (isForStandby(waitingIn(stored)) && stored?.state === "ready") held.push("waiting");
      if (held.length === 0) return undefined;
      const cleared = (keys: string[]) => Object.fromEntries(keys.map((key) => [key, null]));
      const styled = spaces.filter((id) => Object.keys(stylesIn(stored, { id })).length > 0);
      const styles = styled.length > 0 && { [STYLES]: cleared(styled) };
      return { [PRIVATE]: { ...cleared(held), ...styles } };
    });

export const removing: Revise = async (documents) =>
  documents.map(({ members }) => (members.some(isAddedField) ? null : undefined));
