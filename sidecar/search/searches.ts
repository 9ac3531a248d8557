import type { Changes, Exchange } from "../proxy/exchange.ts";
import { isJsonType } from "../proxy/headers.ts";
import {
  elements,
  type Json,
  jsonIn,
  member,
  passMalformed,
  stringOf,
} from "../proxy/json-spans.ts";
import type { SearchKind } from "../proxy/routes.ts";
import { type Edit, replace, splice } from "../proxy/splice.ts";
import { findClauses, mayHoldClause } from "./find-clauses.ts";
import { invalidClause } from "./keys.ts";
import type { ReplyEditor } from "./replies.ts";
import type { Rewrite, Rewritten } from "./rewrite.ts";
import type { SearchRequest } from "./search-request.ts";

export type HandleSearch = (
  exchange: Exchange,
  route: { kind: SearchKind; index?: string },
) => Promise<void>;

/** Tells search engineers which plan served them. */
export const planHeader = (plans: Rewritten["plans"]): string[] =>
  plans.length > 0 ? ["Lookalike-Plan", [...new Set(plans)].join(", ")] : [];

interface SearchBody {
  bytes?: Buffer;
  /** All but those that carry the body. */
  parameters: Map<string, string>;
  /** For a body that came as `source` in the URL. Rewritten, it would not fit in a request line. */
  post?: Changes["post"];
}

export async function bodyOf(exchange: Exchange): Promise<SearchBody> {
  const parameters = exchange.parameters();
  const sent = await exchange.jsonBody();
  const source = parameters.get("source");
  const type = parameters.get("source_content_type") ?? "";
  parameters.delete("source");
  parameters.delete("source_content_type");
  if (sent?.length || source === undefined || !isJsonType(type)) return { bytes: sent, parameters };
  const { url, headers } = exchange.request;
  const target = `${url?.split("?", 1)[0]}?${new URLSearchParams([...parameters])}`;
  // With a body, the cluster wants both headers versioned or neither.
  const [version] = /compatible-with=\d+/.exec(`${headers.accept}`) ?? [];
  const contentType = version
    ? `application/vnd.elasticsearch+json;${version}`
    : "application/json";
  return { bytes: Buffer.from(source), parameters, post: { target, contentType } };
}

/** The searches that lie inside another kind of body. */
function searchesIn(request: SearchRequest, kind: "reindex" | "rank_eval"): SearchRequest[] {
  const { body } = request;
  if (kind === "rank_eval") {
    return elements(member(body, "requests"))
      .flatMap((rated): Json | [] => member(rated, "request") ?? [])
      .map((inner) => ({ ...request, body: inner }));
  }
  const source = member(body, "source");
  if (!source) return [];
  if (member(source, "remote") && findClauses(source).length > 0)
    throw invalidClause("cannot search a [remote] cluster");
  const index = elements(member(source, "index")).map(stringOf).join();
  return [{ ...request, index, body: source }];
}

export function createSearchHandler(rewrite: Rewrite, replyEditor: ReplyEditor): HandleSearch {
  async function rewritten(
    exchange: Exchange,
    { kind, index }: Parameters<HandleSearch>[1],
    bytes: Buffer,
    parameters: Map<string, string>,
  ): ReturnType<Rewrite> {
    const request: SearchRequest = {
      kind: kind === "search" ? kind : "count",
      caller: exchange.caller(),
      index,
      parameters,
      body: jsonIn(bytes),
      deletes: /^[^?]*\/_delete_by_query\/*(\?|$)/.test(`${exchange.request.url}`),
    };
    if (kind !== "reindex" && kind !== "rank_eval") return rewrite(request);
    const edits: Edit[] = [];
    const plans: Rewritten["plans"] = [];
    const keep = exchange.keeper();
    for (const search of searchesIn(request, kind)) {
      const one = await rewrite(search);
      if (!one) continue;
      edits.push(replace(search.body, keep(one.body)));
      plans.push(...one.plans);
    }
    return edits.length > 0 ? { body: splice(bytes, edits), plans } : undefined;
  }

  return async (exchange, route) => {
    const { bytes, parameters, post } = await bodyOf(exchange);
    const result =
      bytes && mayHoldClause(bytes)
        ? await rewritten(exchange, route, bytes, parameters).catch(passMalformed)
        : undefined;
    const showsDocuments = route.kind === "search" || route.kind === "explain";
    await exchange.forward({
      body: result?.body,
      post: result && post,
      editReply: showsDocuments ? await replyEditor(route.index, exchange.timer) : undefined,
      replyHeaders: planHeader(result?.plans ?? []),
    });
  };
}
