/** The index that sidecars share, and its head: the one document that names the current snapshot. */
import type { Client, estypes } from "@elastic/elasticsearch";
import { z } from "zod";
import { statusOf } from "../cluster/client.ts";
import { LookalikeError } from "../errors.ts";
import { createCipher } from "./cipher.ts";
import { digest, digestOf, FORMAT, type Parts, type ReadPart } from "./snapshot.ts";

/** A round that hangs must end well inside a lease. */
export const QUICKLY = { requestTimeout: 4_000 };
const IDS_A_REQUEST = 1_000;

const head = z.object({
  version: z.literal(FORMAT, "the primary runs another release"),
  number: z.int().positive(),
  /** Of the manifest. */
  snapshot: digest,
  /** The id and the name of the primary's process. */
  holder: z.string(),
  holder_name: z.string(),
});
export type Head = z.infer<typeof head>;
export type Stamp = Pick<estypes.IndexRequest, "if_seq_no" | "if_primary_term">;

export interface StateIndex {
  client: Client;
  /** For every write. With an alias required, none can bring a deleted index back as a visible one. */
  writing: { index: string; require_alias: true };
  name: string;
  create(): Promise<void>;
  readHead(): Promise<(Head & { stamp: Stamp }) | undefined>;
  /** Fails unless the head is still as it was read. */
  writeHead(next: Head, stamp: Stamp | undefined): Promise<void>;
  readPart: ReadPart;
  /** Sends only those that the index lacks. */
  addParts(parts: Parts): Promise<void>;
  keepOnlyParts(digests: string[]): Promise<void>;
}

export const outOfStep = (reason: string, cause?: unknown): LookalikeError =>
  new LookalikeError("out_of_step", reason, { cause });

export const stampOf = ({ _seq_no, _primary_term }: Partial<estypes.GetGetResult>): Stamp => ({
  if_seq_no: _seq_no,
  if_primary_term: _primary_term,
});

export function createStateIndex(client: Client, index: string, secret: string): StateIndex {
  const cipher = createCipher(secret);
  const writing = { index, require_alias: true as const };
  return {
    client,
    writing,
    name: index,
    async create() {
      await client.indices.create({
        index: `${index}-v${FORMAT}`,
        aliases: { [index]: { is_hidden: true } },
        // After a restart of the cluster, followers wait for this index before they take writes.
        settings: { hidden: true, number_of_shards: 1, auto_expand_replicas: "0-2", priority: 100 },
        mappings: { dynamic: false, properties: { kind: { type: "keyword" } } },
      });
    },
    async readHead() {
      const found = await client.get({ index, id: "head" }, QUICKLY).catch((error) => {
        if (statusOf(error) !== 404) throw error;
      });
      return found ? { ...head.parse(found._source), stamp: stampOf(found) } : undefined;
    },
    async writeHead(document, stamp) {
      await client.index({ ...writing, id: "head", document, ...(stamp ?? { op_type: "create" }) });
    },
    async readPart(name) {
      const id = cipher.idOf(name);
      const { _source } = await client.get<{ content?: string }>({ index, id }).catch((error) => {
        if (statusOf(error) !== 404) throw error;
        const reason = `a part of the snapshot is not in [${index}]: is LOOKALIKE_SEAL_KEY the primary's?`;
        throw outOfStep(reason);
      });
      try {
        const content = cipher.decrypt(`${_source?.content}`);
        if (digestOf(content) === name) return content;
      } catch {
        // As below.
      }
      throw outOfStep(
        `the part [${id}] in [${index}] is damaged: delete it, and the primary sends it again`,
      );
    },
    async addParts(parts) {
      const byId = new Map([...parts].map(([name, content]) => [cipher.idOf(name), content]));
      const all = [...byId.keys()];
      for (let from = 0; from < all.length; from += IDS_A_REQUEST) {
        const ids = all.slice(from, from + IDS_A_REQUEST);
        const { docs } = await client.mget({ index, ids, _source: false });
        for (const { _id: id } of docs.filter((each) => !("found" in each && each.found))) {
          const document = { kind: "part", content: cipher.encrypt(byId.get(id) as Buffer) };
          await client.index({ ...writing, id, document });
        }
      }
    },
    async keepOnlyParts(digests) {
      const values = digests.map(cipher.idOf);
      const query = { bool: { filter: { term: { kind: "part" } }, must_not: { ids: { values } } } };
      await client.deleteByQuery({ index, query, conflicts: "proceed" });
    },
  };
}
