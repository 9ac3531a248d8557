import type { ProductImages } from "../images/product-images.ts";
import { hostKey } from "../images/references.ts";
import type { CoveredIndex } from "../profiles/coverage.ts";
import { type Layout, type Stored, slotsIn } from "../profiles/stored-shape.ts";
import type { Caller } from "../proxy/caller.ts";
import { unlessMalformed } from "../proxy/json-spans.ts";
import type { WriteItem } from "../proxy/ndjson.ts";
import type { Privilege, Rights } from "../proxy/rights.ts";
import { addedToPartial, addedToWhole, type Result } from "./added-field.ts";
import type { PrepareIndex } from "./destinations.ts";
import { type Document, documentsIn } from "./documents.ts";
import type { Draft } from "./fitting.ts";
import { inTurns } from "./in-turns.ts";
import { readStored } from "./read-stored.ts";
import type { Filled, FillSlots, Subject } from "./slots.ts";
import { type Source, sourcesOf } from "./sources.ts";
import { type Versionings, versioningOf } from "./versioning.ts";

/** A little over what a vector's text takes for each dimension. */
const BYTES_A_DIMENSION = 10;
const NO_ROOM =
  "there was no room for its vectors under the cluster's size limit: send it in a smaller request";

/** The items of one request that go to one name. */
export interface Destination {
  name: string;
  layout: Layout;
  /** As last seen. Absent when it is yet to be created. */
  index?: CoveredIndex;
  items: WriteItem[];
}

export interface Write {
  caller: Caller;
  /** The items whose document an earlier item of the same request also writes. */
  repeated: Set<WriteItem>;
  /** Aborts when the write has waited long enough. */
  deadline: AbortSignal;
  /** Bytes left for vectors that could be added later instead. Shared by all its destinations. */
  growth: { left: number };
}

export type Enrich = (write: Write, destination: Destination) => Promise<Draft[]>;

interface Parts {
  rights: Rights;
  images: ProductImages;
  fillSlots: FillSlots;
  prepareIndex: PrepareIndex;
  versionings: Versionings;
}

function privilegeFor({ action, id }: WriteItem): Privilege {
  if (action === "update" || action === "delete") return action === "update" ? "index" : action;
  return action === "create" || id === undefined ? "create_doc" : "create";
}

function firstHost(sources: Source[]): number {
  const [image] = sources.filter((source) => "url" in source);
  return image ? hostKey(image.url) : 0;
}

export function createEnricher({
  rights,
  images,
  fillSlots,
  prepareIndex,
  versionings,
}: Parts): Enrich {
  /** A write that the caller may not make goes on untouched, for the cluster to refuse. */
  async function permitted(caller: Caller, { name, items }: Destination): Promise<Set<WriteItem>> {
    const granted = new Set<Privilege>();
    for (const privilege of new Set(items.map(privilegeFor))) {
      if (await rights(caller, [name], privilege)) granted.add(privilege);
    }
    return new Set(items.filter((item) => granted.has(privilegeFor(item))));
  }

  /** What cannot be finished in the background is waited for, however long it takes. */
  async function fill(
    write: Write,
    layout: Layout,
    subjects: Subject[],
    deferrable: boolean,
  ): Promise<Filled[]> {
    const signal = deferrable ? write.deadline : new AbortController().signal;
    const affordable = subjects.filter(({ sources }) => {
      if (!deferrable || sources.length === 0) return true;
      write.growth.left -= sources.length * layout.space.dims * BYTES_A_DIMENSION;
      return write.growth.left >= 0;
    });
    const filled = await fillSlots(layout, affordable, {
      fetch: images.batch("index", signal),
      signal,
    });
    const bySubject = new Map(affordable.map((subject, at) => [subject, filled[at]]));
    return subjects.map(
      (subject) => bySubject.get(subject) ?? { slots: {}, unfinished: firstHost(subject.sources) },
    );
  }

  return async (write, destination) => {
    const { caller, repeated } = write;
    const { name, layout, index: seen } = destination;
    const found = await inTurns(
      destination.items,
      (item) => unlessMalformed(() => documentsIn(item, layout)) ?? [],
    );
    const tellsVersioning = seen && versionings.isNews(seen, versioningOf(destination.items));
    if (!tellsVersioning && found.every((documents) => documents.length === 0)) return [];

    const items = await permitted(caller, destination);
    const documents = found.flat().filter(({ item }) => items.has(item));
    const versioning = versioningOf([...items]);
    const prepare = async (slots: string[]): Promise<CoveredIndex> => {
      const mayCreate = documents.some(({ item }) => !item.requireAlias);
      const index = await prepareIndex(caller, { name, layout, slots, mayCreate });
      versionings.learn(index, versioning);
      return index;
    };
    if (seen) versionings.learn(seen, versioning);
    if (documents.length === 0) return [];
    const deferrable = !versionings.safetyOf(seen ?? (await prepare([]))).refusal;

    const merging = documents.filter(
      ({ partial, fields, item }) => partial && fields.length > 0 && !repeated.has(item),
    );
    const stored = await readStored(
      caller,
      merging.map(({ item }) => item),
    );
    const subjects = await inTurns(documents, ({ item, fields }) => ({
      sources: sourcesOf(layout, fields),
      stored: slotsIn(stored.get(item), layout.space),
    }));
    const filled = await fill(write, layout, subjects, deferrable);
    const { slots: mappedSlots } = await prepare([
      ...new Set(filled.flatMap(({ slots }) => Object.keys(slots))),
    ]);

    function added({ item, partial, fields }: Document, result: Result): Stored | undefined {
      if (!partial) return addedToWhole(layout, result);
      // Whether the other fields' images are finished cannot be told from here. The worker can.
      const blind = deferrable && !stored.has(item) && fields.length < layout.fields.length;
      const waiting = result.waiting ?? (blind ? { host: 0 } : undefined);
      return addedToPartial(
        { layout, fields, mappedSlots, stored: stored.get(item) },
        { ...result, waiting },
      );
    }

    return inTurns(documents, (document, at): Draft => {
      const { slots, unfinished, passing } = filled[at] as Filled;
      const host = deferrable ? (unfinished ?? passing) : undefined;
      const lighter: Draft["lighter"] = () => {
        const { sources } = subjects[at] as Subject;
        if (deferrable) {
          return [
            added(document, { slots: {}, waiting: { host: firstHost(sources) } }),
            { state: "pending" },
          ];
        }
        const failures = sources.slice(0, 1).map(({ slot }) => [slot, { error: NO_ROOM }]);
        return [added(document, { slots: Object.fromEntries(failures) }), { state: "failed" }];
      };
      return {
        document,
        added: added(document, { slots, waiting: host === undefined ? undefined : { host } }),
        lighter,
      };
    });
  };
}
