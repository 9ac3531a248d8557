import type { Client, estypes } from "@elastic/elasticsearch";
import type { HidesVectors } from "../../cluster/hidden-vectors.ts";
import { LookalikeError } from "../../errors.ts";
import { type Coverage, type CoveredIndex, withLayout } from "../../profiles/coverage.ts";
import type { Mappings } from "../../profiles/mappings.ts";
import { slotsIn } from "../../profiles/stored-shape.ts";
import { impossibleUpdate } from "../destinations.ts";
import type { Method, Versionings } from "../versioning.ts";
import { documentKey, type WriteOrder } from "../write-order.ts";
import { expiringName, hasExpired } from "./expiring-name.ts";
import { bulkLines, type Patch } from "./operations.ts";
import type { ReadDocuments, Reference, StoredDocument } from "./read-documents.ts";
import { asSpelt } from "./spellings.ts";

/** Well inside the shortest `gc_deletes` that a same-version rewrite accepts. */
const WRITE_TIMEOUT = "5s";
const MAX_BULK_BYTES = 5 * 1024 * 1024;
/**
 * An item that always fails. A bulk creates a missing index unless one of its items requires an
 * alias, so this keeps an index that was deleted a moment ago from coming back.
 */
export const NO_AUTO_CREATE = impossibleUpdate({ require_alias: true });

export interface Outcome {
  /** `contended`: the application was writing it on every attempt. */
  result: "written" | "unchanged" | "contended" | "refused";
  reference: Reference;
  patch?: Patch;
  reason?: string;
}

/** Writes each change only if its document is still as it was read. */
export type WriteChanges = (
  index: CoveredIndex,
  changes: Change[],
  signal: AbortSignal,
) => Promise<Outcome[]>;

interface Parts {
  client: Client;
  read: ReadDocuments;
  hidesVectors: HidesVectors;
  coverage: Coverage;
  mappings: Mappings;
  versionings: Versionings;
  order: WriteOrder;
  sizeLimit: () => Promise<number>;
}

export interface Change {
  document: StoredDocument;
  patch: Patch;
}

export class IndexGone extends LookalikeError {
  constructor(name: string) {
    super("not_found", `[${name}] has been deleted`);
  }
}

/** The index as it is now. Throws unless it is still the one that the work was started on. */
export async function sameIndex(
  coverage: Coverage,
  { name, uuid, layout }: CoveredIndex,
): Promise<CoveredIndex> {
  const {
    found,
    covered: [index],
  } = await coverage.current(name);
  if (found === "none" || (index && index.uuid !== uuid)) throw new IndexGone(name);
  if (index?.layout.profile.name === layout.profile.name) return index;
  throw new LookalikeError("no_profile", `[${name}] has left the profile [${layout.profile.name}]`);
}

function outcomeOf({ document, patch }: Change, item?: estypes.BulkResponseItem): Outcome {
  const reference = { id: document.id, routing: document.routing };
  if (item && !item.error) return { result: "written", reference, patch };
  const reason = item?.error?.reason ?? item?.error?.type;
  if (item?.error?.type === "cluster_block_exception") {
    throw new LookalikeError("cluster_unavailable", `the sidecar could not write: ${reason}`);
  }
  // Changed, deleted, or the cluster is overloaded: the next attempt's read sorts them out.
  if (!item || item.status === 404 || item.status === 409)
    return { result: "contended", reference };
  return {
    result: item.status === 429 || item.status === 503 ? "contended" : "refused",
    reference,
    reason,
  };
}

export function createConditionalWriter(parts: Parts): WriteChanges {
  const { client, read, coverage, mappings, versionings, order } = parts;

  async function checkIndex(
    known: CoveredIndex,
    changes: Change[],
  ): Promise<{ index: CoveredIndex; method: Method }> {
    const index = await sameIndex(coverage, known);
    // An internal version grows by one with each write, so it cannot outrun the sequence number.
    if (changes.some(({ document }) => Number(document.version) > document.seqNo + 1)) {
      versionings.learn(index, "external");
    }
    const { method, refusal } = versionings.safetyOf(index);
    if (!method) throw new LookalikeError("unsafe_rewrite", refusal);
    // A switch since the work began gives the changes another active model.
    const switched = index.layout.space.id !== known.layout.space.id;
    for (const layout of switched ? [known.layout, index.layout] : [known.layout]) {
      const slots = changes.flatMap(({ patch }) => Object.keys(slotsIn(patch ?? {}, layout.space)));
      await mappings.ensure(withLayout(index, layout), slots);
    }
    return { index, method };
  }

  /** A version does not show a rewrite at that same version, or a delete that has been forgotten. */
  async function stillCurrent(
    index: CoveredIndex,
    changes: Change[],
    signal: AbortSignal,
  ): Promise<Change[]> {
    const now = await read(
      index,
      changes.map(({ document }) => document),
      { withSource: false, signal },
    );
    const stamp = ({ id, routing, seqNo, primaryTerm }: StoredDocument): string =>
      JSON.stringify([id, routing, seqNo, primaryTerm]);
    const stamps = new Set(now.map(stamp));
    return changes.filter(({ document }) => stamps.has(stamp(document)));
  }

  /** Each change's document as the application spelt it. One that has changed since is left out. */
  async function toWriteBack(
    index: CoveredIndex,
    changes: Change[],
    signal: AbortSignal,
  ): Promise<Map<Change, StoredDocument>> {
    const asRead = changes.map(({ document }) => document);
    const isRespelt = await parts.hidesVectors(index);
    const documents = isRespelt ? await asSpelt(client, index, asRead, signal) : asRead;
    return new Map(
      changes.flatMap((change, at) => (documents[at] ? [[change, documents[at]]] : [])),
    );
  }

  async function write(
    known: CoveredIndex,
    changes: Change[],
    signal: AbortSignal,
  ): Promise<Outcome[]> {
    let room = Math.min(MAX_BULK_BYTES, await parts.sizeLimit()) - NO_AUTO_CREATE.length;
    const { index, method } = await checkIndex(known, changes);
    const documents = await toWriteBack(index, changes, signal);
    // Before the last check, so that any delete which that misses is remembered past the deadline.
    const target =
      method === "same_version"
        ? await expiringName(client, index.name, index.gcDeletesMs / 2, signal)
        : index.name;
    // A write that is passing through has read the document, and relies on what it saw.
    const keyOf = ({ document }: Change): string => documentKey(index.name, document.id);
    const free = [...documents.keys()].filter((change) => !order.isTaken(keyOf(change)));
    const turn = order.take(new Set(free.map(keyOf)));
    try {
      const current = method === "same_version" ? await stillCurrent(index, free, signal) : free;
      const lines = new Map<Change, string>();
      for (const change of current) {
        const text = bulkLines(
          index,
          method,
          documents.get(change) as StoredDocument,
          change.patch,
        );
        room -= Buffer.byteLength(text);
        if (room < 0 && lines.size > 0) break;
        lines.set(change, text);
      }
      const items =
        lines.size > 0 ? await send(target, [...lines.values(), NO_AUTO_CREATE].join("")) : [];
      const replies = new Map(
        [...lines.keys()].map((change, at) => [change, Object.values(items[at] ?? {})[0]]),
      );
      const outcomes = changes.filter((change) => lines.has(change) || !current.includes(change));
      const rest = current.filter((change) => !lines.has(change));
      turn.release();
      return [
        ...outcomes.map((change) => outcomeOf(change, replies.get(change))),
        ...(rest.length > 0 ? await write(known, rest, signal) : []),
      ];
    } finally {
      turn.release();
    }
  }

  /** Never sent twice: a late copy could land after the application's next write. */
  async function send(target: string, bulkBody: string): Promise<estypes.BulkResponse["items"]> {
    const querystring = {
      pipeline: "_none",
      timeout: WRITE_TIMEOUT,
      filter_path: "items.*.status,items.*.error",
    };
    const request = {
      method: "POST",
      path: `/${encodeURIComponent(target)}/_bulk`,
      querystring,
      bulkBody,
    };
    try {
      return (await client.transport.request<estypes.BulkResponse>(request, { maxRetries: 0 }))
        .items;
    } catch (cause) {
      if (!hasExpired(cause)) throw cause;
      const reason =
        "a rewrite came too late to be safe: a node is stalling, or the nodes' clocks differ";
      throw new LookalikeError("cluster_unavailable", reason, { cause, passing: true });
    }
  }

  return write;
}
