import { LookalikeError } from "../errors.ts";
import type { ProductImages } from "../images/product-images.ts";
import { STYLE_DIMS } from "../outfits/style.ts";
import { type CoveredIndex, withLayout, withoutDateMath } from "../profiles/coverage.ts";
import { dialectOf } from "../profiles/dialect.ts";
import type { Mappings } from "../profiles/mappings.ts";
import type { Registry } from "../profiles/registry.ts";
import { eachModel, type Layout, type Space, slotsIn } from "../profiles/stored-shape.ts";
import type { Caller } from "../proxy/caller.ts";
import { isNull, unlessMalformed } from "../proxy/json-spans.ts";
import type { WriteItem } from "../proxy/ndjson.ts";
import type { Privilege, Rights } from "../proxy/rights.ts";
import type { Tagger } from "./added-field.ts";
import type { Share } from "./allowance.ts";
import type { PrepareIndex } from "./destinations.ts";
import { documentsIn, type Found } from "./documents.ts";
import { bareMarker, type Draft, draftOf, NO_ROOM, needsNothing } from "./drafts.ts";
import { type Fitting, memberFor } from "./fitting.ts";
import { type Kept, keepInFull } from "./in-full.ts";
import { eachInTurns, inTurns, someInTurns } from "./in-turns.ts";
import type { Items } from "./items.ts";
import { readStored } from "./read-stored.ts";
import type { Filled, FillSlots, Subject } from "./slots.ts";
import { briefly, mapStandby } from "./standby.ts";
import { type Versionings, versioningOf } from "./versioning.ts";

/** A little over what a vector's text takes for each dimension. */
const BYTES_A_DIMENSION = 10;
const BYTES_OF_COLORS = 560;
/** Where the worker can do the rest. The cluster also refuses requests near a tenth of its heap. */
const DEFERRABLE_GROWTH_BYTES = 32 * 1024 * 1024;

/** Where the worker cannot catch up, the wait for the model on standby grows with the write. */
const atLength = (activeMs: number): number => Math.max(30_000, 10 * activeMs);

/** The items of one request that go to one name. */
export interface Destination {
  name: string;
  layout: Layout;
  /** As last seen. Absent when it is yet to be created. */
  index?: CoveredIndex;
  items: Items;
}

export interface Write {
  caller: Caller;
  share: Share;
  /** The updates whose document no earlier item of the same request writes, as far as is known. */
  firstUpdates: Set<WriteItem>;
  /** Aborts when the write has waited long enough. */
  deadline: AbortSignal;
  /** By how many bytes it may grow, and about how many its destinations have claimed. */
  room: number;
  growth: { bytes: number };
  kept: Kept;
  fitting: Fitting;
}

export type Enrich = (write: Write, destination: Destination) => Promise<Draft[]>;

interface Parts {
  registry: Registry;
  mappings: Mappings;
  rights: Rights;
  images: ProductImages;
  fillSlots: FillSlots;
  prepareIndex: PrepareIndex;
  versionings: Versionings;
  tagger: Tagger;
  /** Whether other sidecars work on the same indices. */
  othersWrite?: boolean;
}

function privilegeFor({ action, id }: WriteItem): Privilege {
  if (action === "update" || action === "delete") return action === "update" ? "index" : action;
  return action === "create" || id === undefined ? "create_doc" : "create";
}

export function createEnricher(parts: Parts): Enrich {
  const { registry, mappings, rights, images, fillSlots, prepareIndex, versionings, tagger } =
    parts;

  /** A write that the caller may not make goes on untouched, for the cluster to refuse. */
  async function privilegesOf(
    caller: Caller,
    { name, index, items }: Destination,
  ): Promise<Set<Privilege>> {
    // The cluster resolves date math before it judges a write, but not when it is asked.
    const judged = name.startsWith("<") ? (index?.name ?? withoutDateMath(name)) : name;
    const granted = new Set<Privilege>();
    for (const privilege of new Set(items.kinds.map(privilegeFor))) {
      if (await rights(caller, [judged], privilege)) granted.add(privilege);
    }
    return granted;
  }

  /** Leaves out the subjects that need no vector, and those whose vectors there is no room for. */
  async function fill(
    write: Write,
    layout: Layout,
    index: CoveredIndex,
    subjects: Subject[],
    deferrable: boolean,
  ): Promise<Map<Subject, Filled>> {
    const limit = deferrable ? Math.min(write.room, DEFERRABLE_GROWTH_BYTES) : write.room;
    function claim({ sources }: Subject, { dims, styles }: Space): boolean {
      const bytesEach = dims * BYTES_A_DIMENSION + (layout.profile.vector ? 0 : BYTES_OF_COLORS);
      const bytes = sources.length * bytesEach + styles.length * STYLE_DIMS * BYTES_A_DIMENSION;
      const fits = write.growth.bytes + bytes <= limit;
      if (fits) write.growth.bytes += bytes;
      return fits;
    }
    const affordable = subjects.filter((each) => !needsNothing(each) && claim(each, layout.space));
    // The model on standby gets the room that is left.
    const wanted = affordable.map((each) =>
      layout.standby && claim(each, layout.standby) ? each : { ...each, standby: undefined },
    );
    // What cannot be finished in the background is waited for, however long it takes.
    const signal = deferrable ? write.deadline : new AbortController().signal;
    const { timer, leave } = write.caller.timer.branch();
    const fetch = images.batch("index", signal, timer);
    const standbyMs = deferrable ? briefly : atLength;
    const filling = { index, fetch, standbyMs, signal, timer, caller: write.caller };
    const filled = await fillSlots(layout, wanted, filling).finally(leave);
    return new Map(affordable.map((subject, at) => [subject, filled[at] as Filled]));
  }

  return async (write, destination) => {
    const { caller, firstUpdates } = write;
    const { name, items } = destination;
    // The write has had to wait for its turn.
    const layout = registry.current(destination.layout);
    const seen = destination.index && withLayout(destination.index, layout);
    const read = (item: WriteItem): Found[] =>
      unlessMalformed(() => documentsIn(item, layout)) ?? [];
    const hasWork = await someInTurns(items, (item) => read(item).length > 0);
    const tellsVersioning = seen && versionings.isNews(seen, versioningOf(items.kinds));
    if (!tellsVersioning && !hasWork) return [];

    const granted = await privilegesOf(caller, destination);
    const isPermitted = (item: WriteItem): boolean => granted.has(privilegeFor(item));
    const readPermitted = (item: WriteItem): Found[] => (isPermitted(item) ? read(item) : []);
    const permitted = items.kinds.filter(isPermitted);
    const versioning = versioningOf(permitted);
    if (seen) versionings.learn(seen, versioning);
    if (!hasWork || !(await someInTurns(items, (item) => readPermitted(item).length > 0)))
      return [];
    const prepare = async (slots: string[]): Promise<CoveredIndex> => {
      const mayCreate = permitted.some((item) => item.mayCreateIndex && item.action !== "delete");
      const index = await caller.timer.during(
        "cluster",
        prepareIndex(caller, { name, layout, slots, mayCreate }),
      );
      versionings.learn(index, versioning);
      return index;
    };
    // An index that cannot be mapped must show that before its images are worked on.
    let index = seen?.slots.length ? seen : await prepare([]);
    let deferrable = !versionings.safetyOf(index).refusal;

    const { documents, sources, rest } = await keepInFull(write, items, readPermitted, deferrable);
    const merging = documents.filter(
      ({ partial, fields, item }) => partial && fields.length > 0 && firstUpdates.has(item),
    );
    const stored = await readStored(
      caller,
      merging.map(({ item }) => item),
    );
    const subjects = await inTurns(documents, ({ item, partial }, at) => ({
      sources: sources[at] ?? [],
      stored: slotsIn(partial ? stored.get(item) : undefined, layout.space),
      standby: layout.standby && slotsIn(partial ? stored.get(item) : undefined, layout.standby),
    }));
    const filled = await fill(write, layout, index, subjects, deferrable);

    let failure: string | undefined;
    try {
      index = await prepare([
        ...new Set([...filled.values()].flatMap(({ slots }) => Object.keys(slots))),
      ]);
      await caller.timer.during(
        "cluster",
        mapStandby(mappings, index, layout, [...filled.values()]),
      );
    } catch (error) {
      // An index that already holds vectors must not keep an old image's for a new one.
      if (
        !(error instanceof LookalikeError) ||
        index.slots.length === 0 ||
        error.code === "no_profile"
      )
        throw error;
      failure = error.message;
      deferrable &&= error.passing;
    }
    const marker = memberFor(bareMarker(deferrable));
    await eachInTurns(rest, (item) => {
      for (const { document, values } of readPermitted(item)) {
        const isBare = !document.partial && values.every((each) => each.values.every(isNull));
        write.fitting.mark(document, isBare || values.length === 0 ? undefined : marker);
      }
    });
    const mappedSlots = [
      ...index.slots,
      ...eachModel(layout).flatMap((each) => withLayout(index, each).slots),
    ];
    const dialect = dialectOf(index);
    return inTurns(documents, (document, at) => {
      const subject = subjects[at] as Subject;
      const { sources } = subject;
      const circumstances = {
        sources,
        stored: stored.get(document.item),
        mappedSlots,
        deferrable,
        dialect,
        othersWrite: parts.othersWrite,
        colorOf: tagger(index, document.item.id),
      };
      return draftOf(document, circumstances, failure ?? filled.get(subject) ?? NO_ROOM);
    });
  };
}
