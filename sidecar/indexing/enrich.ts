import { setImmediate } from "node:timers/promises";
import { LookalikeError } from "../errors.ts";
import { ROOT, type StoredSlot } from "../profiles/stored-shape.ts";
import { type Caller, ClusterRefusal } from "../proxy/caller.ts";
import type { WriteItem } from "../proxy/ndjson.ts";
import type { Privilege, Rights } from "../proxy/rights.ts";
import { type Edit, editMembers } from "../proxy/splice.ts";
import { addedToPartial, addedToWhole, slotsIn } from "./added-field.ts";
import type { PrepareIndex } from "./destinations.ts";
import { type Document, isAddedField } from "./documents.ts";
import { readStored } from "./read-stored.ts";
import type { FillSlots } from "./slots.ts";

/** Documents handled between two turns of the event loop, so that searches get through a big bulk. */
const DOCUMENTS_A_TURN = 16;

export interface Enrichment {
  edits: Edit[];
  /** Why some documents go in as they came. */
  warnings: string[];
}

/** `repeated` holds the items whose document an earlier item of the same request also writes. */
export type Enrich = (
  caller: Caller,
  documents: Document[],
  repeated: Set<WriteItem>,
) => Promise<Enrichment>;

interface Parts {
  rights: Rights;
  fillSlots: FillSlots;
  prepareIndex: PrepareIndex;
}

function privilegeFor({ action, id }: WriteItem): Privilege {
  if (action === "update") return "index";
  return action === "create" || id === undefined ? "create_doc" : "create";
}

async function inTurns<In, Out>(inputs: In[], handle: (input: In) => Out): Promise<Out[]> {
  const outputs: Out[] = [];
  for (const input of inputs) {
    if (outputs.push(handle(input)) % DOCUMENTS_A_TURN === 0) await setImmediate();
  }
  return outputs;
}

export function createEnricher({ rights, fillSlots, prepareIndex }: Parts): Enrich {
  /** A write that the caller may not make goes on untouched, for the cluster to refuse. */
  async function permitted(caller: Caller, name: string, all: Document[]): Promise<Document[]> {
    const granted = new Set<Privilege>();
    for (const privilege of new Set(all.map(({ item }) => privilegeFor(item)))) {
      if (await rights(caller, [name], privilege)) granted.add(privilege);
    }
    return all.filter(({ item }) => granted.has(privilegeFor(item)));
  }

  async function enrichIndex(
    caller: Caller,
    name: string,
    all: Document[],
    repeated: Set<WriteItem>,
  ): Promise<Edit[]> {
    const documents = await permitted(caller, name, all);
    const layout = documents[0]?.layout;
    if (!layout) return [];

    const merging = documents.filter(
      ({ partial, fields, item }) => partial && fields.length > 0 && !repeated.has(item),
    );
    const stored = await readStored(
      caller,
      merging.map(({ item }) => item),
    );
    const filling = await inTurns(documents, (document) =>
      fillSlots(document, slotsIn(stored.get(document.item), document)),
    );
    const filled = await Promise.all(filling);

    const mappedSlots = await prepareIndex(caller, {
      name,
      layout,
      slots: [...new Set(filled.flatMap(Object.keys))],
      mayCreate: documents.some(({ item }) => !item.requireAlias),
    });
    const edits = await inTurns([...documents.entries()], ([at, document]) => {
      const slots = filled[at] as Record<string, StoredSlot>;
      const added = document.partial
        ? addedToPartial(document, slots, mappedSlots, stored.get(document.item))
        : addedToWhole(document, slots);
      const text = added && `"${ROOT}":${JSON.stringify(added)}`;
      return editMembers(document.json, isAddedField, text, document.members);
    });
    return edits.flat();
  }

  return async (caller, documents, repeated) => {
    const byName = new Map<string, Document[]>();
    for (const document of documents) {
      const group = byName.get(document.item.index);
      if (group) group.push(document);
      else byName.set(document.item.index, [document]);
    }
    const warnings: string[] = [];
    const edits = [...byName].map(([name, group]) =>
      enrichIndex(caller, name, group, repeated).catch((error): Edit[] => {
        // The shop's write goes ahead, and the cluster refuses it if the caller is the cause.
        if (error instanceof ClusterRefusal && error.status < 429) return [];
        if (!(error instanceof LookalikeError)) throw error;
        warnings.push(error.message);
        return [];
      }),
    );
    return { edits: (await Promise.all(edits)).flat(), warnings };
  };
}
