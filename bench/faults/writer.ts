/** An application that indexes, updates and deletes, singly and in bulk, and keeps a ledger. */
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";
import type { Call } from "./http.ts";
import type { Entry, Product, State, Violation } from "./ledger.ts";

const BULK_SIZE = 5;
/** Writes go to the newest documents, which are the ones that the worker is busy with. */
const RECENT = 16;

export interface Indices {
  internal: string;
  external: string;
}

interface Operation {
  entry: Entry;
  action: "index" | "update" | "delete";
  after: State;
  body?: object;
}

type BulkReply = { items?: Record<string, { status: number }>[] };

export interface Writer {
  ledger: Entry[];
  /** Those that the replies themselves showed. */
  violations: Violation[];
  counts: { acknowledged: number; failed: number };
  /** One request, of a kind that is drawn. */
  write(call: Call): Promise<void>;
  /** New products for the index with internal versions, in one bulk. */
  add(call: Call, count: number, fields?: Partial<Product>): Promise<void>;
}

export function createWriter(indices: Indices, newUrl: () => string, seed: number): Writer {
  const generator = mersenne(seed);
  const random = (): number => uniformFloat64(generator);
  const ledger: Entry[] = [];
  const violations: Violation[] = [];
  const counts = { acknowledged: 0, failed: 0 };
  let serial = 0;

  function newEntry(index: string): Entry {
    const version = index === indices.external ? 0 : undefined;
    const entry = { index, id: `${ledger.length}`, acknowledged: { version } };
    ledger.push(entry);
    return entry;
  }

  /** The entry stays in doubt, and so out of other writes, until its reply settles it. */
  function plan(entry: Entry, action: Operation["action"], fields?: Partial<Product>): Operation {
    const { product: before, version } = entry.acknowledged;
    const doc = { price: serial++, ...(random() < 0.6 && { image: newUrl() }) };
    const whole = { image: doc.image ?? newUrl(), price: doc.price, stock: serial++, ...fields };
    const product = { index: whole, update: before && { ...before, ...doc }, delete: undefined };
    const after = {
      product: product[action],
      version: version === undefined ? version : version + 1,
    };
    entry.inDoubt = after;
    return {
      entry,
      action,
      after,
      body: { index: whole, update: { doc }, delete: undefined }[action],
    };
  }

  function draw(): Operation {
    const free = ledger.slice(-RECENT).filter(({ inDoubt }) => !inDoubt);
    const entry = random() < 0.6 ? free[Math.floor(random() * free.length)] : undefined;
    if (!entry)
      return plan(newEntry(random() < 0.5 ? indices.internal : indices.external), "index");
    if (!entry.acknowledged.product) return plan(entry, "index");
    const roll = random();
    if (roll < 0.3) return plan(entry, "delete");
    // The cluster takes no update with an external version.
    return plan(entry, roll < 0.8 && entry.index === indices.internal ? "update" : "index");
  }

  function settle({ entry, action, after }: Operation, status: number): void {
    const acknowledged = status >= 200 && status < 300;
    counts[acknowledged ? "acknowledged" : "failed"]++;
    if (acknowledged) Object.assign(entry, { acknowledged: after, inDoubt: undefined });
    const reply = { where: `${entry.index}/${entry.id}`, detail: `${action} got ${status}` };
    if (status === 404) violations.push({ kind: "lost", ...reply });
    if (status === 409 && after.version) violations.push({ kind: "version taken", ...reply });
  }

  const versionOf = ({ after: { version } }: Operation): Record<string, string> =>
    version ? { version: `${version}`, version_type: "external" } : {};

  async function single(call: Call, operation: Operation): Promise<void> {
    const { entry, action, body } = operation;
    const method = { index: "PUT", update: "POST", delete: "DELETE" }[action];
    const path = `/${entry.index}/${action === "update" ? "_update" : "_doc"}/${entry.id}`;
    const { status } = await call(
      method,
      `${path}?${new URLSearchParams(versionOf(operation))}`,
      body,
    );
    settle(operation, status);
  }

  async function bulk(call: Call, operations: Operation[]): Promise<void> {
    const lines = operations.flatMap((each) => [
      { [each.action]: { _index: each.entry.index, _id: each.entry.id, ...versionOf(each) } },
      ...(each.body ? [each.body] : []),
    ]);
    const { body } = await call<BulkReply>("POST", "/_bulk", lines);
    for (const [at, each] of operations.entries())
      settle(each, body.items?.[at]?.[each.action]?.status ?? 0);
  }

  return {
    ledger,
    violations,
    counts,
    write: (call) =>
      random() < 0.2 ? bulk(call, Array.from({ length: BULK_SIZE }, draw)) : single(call, draw()),
    add: (call, length, fields) =>
      bulk(
        call,
        Array.from({ length }, () => plan(newEntry(indices.internal), "index", fields)),
      ),
  };
}
