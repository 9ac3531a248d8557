import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { Client } from "@elastic/elasticsearch";
import type { HidesVectors } from "../../cluster/hidden-vectors.ts";
import { LookalikeError } from "../../errors.ts";
import type { CoveredIndex } from "../../profiles/coverage.ts";
import { ROOT, type Stored } from "../../profiles/stored-shape.ts";
import {
  decode,
  elements,
  type Json,
  jsonIn,
  type Member,
  member,
  members,
  stringOf,
  unlessMalformed,
} from "../../proxy/json-spans.ts";
import { wellFormed } from "../well-formed.ts";

export interface Reference {
  id: string;
  routing?: string;
}

export interface StoredDocument extends Reference {
  /** As text: an external version reaches 2^63. */
  version: string;
  seqNo: number;
  primaryTerm: number;
  /** The stored bytes, and their members. Absent when only the versions were asked for. */
  source?: Json;
  members: Member[];
  /** Undefined when the document has no `lookalike`. */
  stored?: Stored;
}

/** Reads in real time. A document that has been deleted is left out. */
export type ReadDocuments = (
  index: CoveredIndex,
  references: Reference[],
  options: { withSource: boolean; signal: AbortSignal },
) => Promise<StoredDocument[]>;

function documentOf(json: Json, reference: Reference): StoredDocument[] {
  const fields = new Map(members(json).map((field) => [field.key, field]));
  const text = (key: string): string => stringOf(fields.get(key) as Json);
  if (fields.has("error")) {
    const reason = `the sidecar could not read [${reference.id}]: ${text("error").slice(0, 300)}`;
    throw new LookalikeError("cluster_unavailable", reason);
  }
  if (text("found") !== "true") return [];
  const source = fields.get("_source");
  const found = members(source);
  const root = found.find(({ key }) => key === ROOT);
  const stored = root && wellFormed(unlessMalformed(() => decode(root)));
  const [seqNo, primaryTerm] = [Number(text("_seq_no")), Number(text("_primary_term"))];
  // It may have been written again under another routing. A reply with no source has none at all.
  const ownRouting = fields.has("_routing") ? text("_routing") : undefined;
  const routing = source ? ownRouting : reference.routing;
  return [
    {
      id: reference.id,
      routing,
      version: text("_version"),
      seqNo,
      primaryTerm,
      source,
      members: found,
      stored,
    },
  ];
}

export function createDocumentReader(client: Client, hidesVectors: HidesVectors): ReadDocuments {
  return async (index, references, { withSource, signal }) => {
    if (references.length === 0) return [];
    const querystring: Record<string, boolean> = withSource ? {} : { _source: false };
    // A document that is written back without its hidden vectors loses them, the shop's own too.
    if (withSource && (await hidesVectors(index)) !== undefined) {
      querystring._source_exclude_vectors = false;
    }
    const docs = references.map(({ id, routing }) => ({ _id: id, routing }));
    const path = `/${encodeURIComponent(index.name)}/_mget`;
    // As bytes, because the client would round large numbers.
    const reply = await client.transport.request<Readable>(
      { method: "POST", path, querystring, body: { docs } },
      { asStream: true, meta: true, signal },
    );
    const bytes = await buffer(reply.body);
    if (reply.statusCode !== 200) {
      const reason = `the sidecar could not read [${index.name}]: the cluster answered ${reply.statusCode}`;
      throw new LookalikeError("cluster_unavailable", reason);
    }
    return elements(member(jsonIn(bytes), "docs")).flatMap((json, at) =>
      documentOf(json, references[at] as Reference),
    );
  };
}
