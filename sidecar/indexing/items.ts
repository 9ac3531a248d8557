/** The writes in one request, by the name that they go to. */
import { LookalikeError } from "../errors.ts";
import { jsonIn, unlessMalformed } from "../proxy/json-spans.ts";
import { bulkItemAt, readBulk, type WriteItem } from "../proxy/ndjson.ts";
import type { Route } from "../proxy/routes.ts";
import type { Share } from "./allowance.ts";
import { eachInTurns } from "./in-turns.ts";
import { versioningIn } from "./versioning.ts";

export type WriteRoute = Extract<Route, { kind: "write" }> | { kind: "bulk"; index?: string };

/** Of further ones only the place is kept, which takes 8 bytes and not 200. */
const ITEMS_KEPT = 20_000;
const PAGE = 2048;
/** Each name is looked up in the cluster. */
const MAX_NAMES = 10_000;

/** Those that go to one name, in order. */
export class Items implements Iterable<WriteItem> {
  readonly #kept: WriteItem[] = [];
  /** In pages, since a list that grows leaves each of its earlier copies behind. */
  readonly #places: number[][] = [];
  count = 0;
  readonly #kinds = new Map<string, WriteItem>();
  readonly #itemAt: (at: number) => WriteItem;

  constructor(itemAt: (at: number) => WriteItem) {
    this.#itemAt = itemAt;
  }

  add(item: WriteItem, keep: boolean): void {
    if (keep) this.#kept.push(item);
    else if ((this.#places.at(-1)?.length ?? PAGE) < PAGE) this.#places.at(-1)?.push(item.at);
    else this.#places.push([item.at]);
    this.count++;
    const { action, id, mayCreateIndex } = item;
    this.#kinds.set(`${action}${+(id === undefined)}${+mayCreateIndex}${versioningIn(item)}`, item);
  }

  /** One item of each kind that rights and versioning tell apart. */
  get kinds(): WriteItem[] {
    return [...this.#kinds.values()];
  }

  /** Read again on each pass. */
  *unkept(): Generator<WriteItem> {
    for (const page of this.#places) for (const at of page) yield this.#itemAt(at);
  }

  *[Symbol.iterator](): Generator<WriteItem> {
    yield* this.#kept;
    yield* this.unkept();
  }
}

export interface RequestItems {
  byName: Map<string, Items>;
  /** The first ones, in the order of the request. */
  kept: WriteItem[];
  /** Whether an update may have asked for its document back. */
  returnsSource: boolean;
}

/** Plainly, or in escapes. */
function mentionsSource({ at, body }: WriteItem): boolean {
  const text = body?.bytes.subarray(at, body.end);
  return text !== undefined && (text.includes("_source") || text.includes("\\u00"));
}

/** Rejects with SyntaxError where the cluster refuses the whole request. */
export async function readItems(
  route: WriteRoute,
  parameters: Map<string, string>,
  body: Buffer | undefined,
  share: Share,
): Promise<RequestItems> {
  const isSet = (name: string): boolean => (parameters.get(name) ?? "false") !== "false";
  const defaults = {
    index: route.index,
    routing: parameters.get("routing"),
    mayCreateIndex: !isSet("require_alias") && !isSet("require_data_stream"),
  };
  const itemAt = (at: number): WriteItem => bulkItemAt(body as Buffer, at, defaults);

  function all(): Iterable<WriteItem> {
    if (route.kind === "bulk") return body ? readBulk(body, defaults) : [];
    const creates = route.action === "index" && /^create$/i.test(parameters.get("op_type") ?? "");
    const only: WriteItem = {
      ...defaults,
      action: creates ? "create" : route.action,
      index: route.index,
      id: route.id,
      version: parameters.get("version"),
      versionType: parameters.get("version_type"),
      at: 0,
      body: body && unlessMalformed(() => jsonIn(body)),
    };
    return [only];
  }

  const asksForSource = [...parameters.keys()].some((name) => name.startsWith("_source"));
  const found: RequestItems = { byName: new Map(), kept: [], returnsSource: false };
  await eachInTurns(all(), (item) => {
    share.hold("items", 1);
    const items = found.byName.get(item.index) ?? new Items(itemAt);
    if (items.count === 0 && found.byName.set(item.index, items).size > MAX_NAMES)
      throw new LookalikeError("body_too_large", `the bulk names over ${MAX_NAMES} indices`);
    const keep = found.kept.length < ITEMS_KEPT;
    if (keep) found.kept.push(item);
    items.add(item, keep);
    if (item.action === "update") found.returnsSource ||= asksForSource || mentionsSource(item);
  });
  return found;
}
