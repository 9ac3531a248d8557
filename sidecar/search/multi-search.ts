import pMap from "p-map";
import { errorBody, LookalikeError } from "../errors.ts";
import { ClusterRefusal } from "../proxy/caller.ts";
import { countOf } from "../proxy/count.ts";
import type { Exchange } from "../proxy/exchange.ts";
import {
  elements,
  type Json,
  jsonIn,
  member,
  members,
  passMalformed,
  stringOf,
  unlessMalformed,
} from "../proxy/json-spans.ts";
import { readMultiSearch, type SearchItem } from "../proxy/ndjson.ts";
import { type Edit, replace, splice } from "../proxy/splice.ts";
import { mayHoldClause, namesClause } from "./find-clauses.ts";
import type { ReplyEditor } from "./replies.ts";
import type { Rewrite, Rewritten } from "./rewrite.ts";
import { bodyOf, planHeader } from "./searches.ts";

const SEARCHES_AT_ONCE = 8;
/** In a multi-search that holds a clause. Others have no limit. */
const MAX_SEARCHES = 10_000;
/** Beyond these, looking through the reply costs less than finding out whether it needs it. */
const MAX_LOOKUPS = 16;
const MAX_ORDINARY_BYTES = 256 * 1024;
/** Holds the place of a search that failed here, so that replies keep their positions. */
const PLACEHOLDER = Buffer.from('{"size":0,"query":{"match_none":{}}}');

export type HandleMultiSearch = (exchange: Exchange, index: string | undefined) => Promise<void>;

/** A header's options, as if they were a single search's URL parameters. */
function optionsIn(header: Json): [string, string][] {
  return members(header).map((option) => [
    option.key === "indices" ? "index" : option.key,
    elements(option).map(stringOf).join(),
  ]);
}

/** As in the cluster, one search's error leaves the others alone. */
function responseFor(error: unknown): string {
  if (error instanceof LookalikeError) return JSON.stringify(errorBody(error));
  const ownFault = error instanceof ClusterRefusal && error.status !== 401;
  if (ownFault && error.body.subarray(0, 8).includes('{"error"')) return error.body.toString();
  throw error;
}

function withFailures(reply: Buffer, count: number, failures: Map<number, unknown>): Buffer {
  const body = jsonIn(reply);
  if (member(body, "error")) return reply;
  const responses = elements(member(body, "responses"));
  // `filter_path` has dropped some, so there is no telling which one to replace.
  if (responses.length !== count) throw [...failures.values()][0];
  const edits = [...failures].map(([at, error]) =>
    replace(responses[at] as Json, responseFor(error)),
  );
  return splice(reply, edits);
}

/** Throws SyntaxError when it is malformed. */
function itemsIn(bytes: Buffer): SearchItem[] {
  if (bytes.length > MAX_ORDINARY_BYTES && !mayHoldClause(bytes)) return [];
  const lines = countOf(bytes, "\n", 2 * MAX_SEARCHES + 2);
  if (lines > 2 * MAX_SEARCHES + 1) {
    if (!namesClause(bytes)) return [];
    const reason = `a multi-search with a [lookalike] clause takes at most ${MAX_SEARCHES} searches`;
    throw new LookalikeError("body_too_large", reason);
  }
  // OpenSearch skips a blank first line, which leaves an odd number.
  const skipped = lines % 2 === 1 && bytes.indexOf("\n") === 0 ? 1 : 0;
  const inWhole = ({ start, end }: Json): Json => ({
    bytes,
    start: start + skipped,
    end: end + skipped,
  });
  return readMultiSearch(bytes.subarray(skipped)).map(({ header, body }) => ({
    header: inWhole(header),
    body: inWhole(body),
  }));
}

export function createMultiSearchHandler(
  rewrite: Rewrite,
  replyEditor: ReplyEditor,
): HandleMultiSearch {
  return async (exchange, pathIndex) => {
    const { bytes, parameters: shared, post } = await bodyOf(exchange);
    const items = (bytes && unlessMalformed(() => itemsIn(bytes))) ?? [];
    const caller = exchange.caller();
    const keep = exchange.keeper();
    const indices = new Set<string | undefined>(items.length > 0 ? [] : [undefined]);
    const failures = new Map<number, unknown>();
    const edits: Edit[] = [];
    const plans: Rewritten["plans"] = [];

    async function rewriteItem({ header, body }: SearchItem): ReturnType<Rewrite> {
      const parameters = new Map([...shared, ...optionsIn(header)]);
      const index = parameters.get("index") ?? pathIndex;
      indices.add(index);
      return rewrite({ kind: "search", caller, index, parameters, body });
    }

    // No further search starts once one has failed the whole request.
    await pMap(
      items,
      async (item, at) => {
        const rewritten = await rewriteItem(item)
          .catch(passMalformed)
          .catch((error) => {
            responseFor(error);
            failures.set(at, error);
            return { body: PLACEHOLDER, plans: [] };
          });
        if (!rewritten) return;
        edits.push(replace(item.body, keep(rewritten.body)));
        plans.push(...rewritten.plans);
      },
      { concurrency: SEARCHES_AT_ONCE },
    );

    const names = indices.size > MAX_LOOKUPS ? [undefined] : [...indices];
    const editors = await Promise.all(names.map((index) => replyEditor(index, exchange.timer)));
    const hide = editors.find(Boolean);
    const editReply = (reply: Buffer): Buffer =>
      withFailures(hide?.(reply) ?? reply, items.length, failures);
    // A placeholder's reply would pass for a search that found nothing.
    editReply.otherwise = failures.values().next().value;
    const body = bytes && edits.length > 0 ? splice(bytes, edits) : undefined;
    await exchange.forward({
      body,
      post: body && post,
      editReply: failures.size > 0 ? editReply : hide,
      replyHeaders: planHeader(plans),
    });
  };
}
