/**
 * Only Elastic's own security can be asked what a caller may do. Under a plugin, the caller sends a request
 * that needs the same right and changes nothing. Only an answer from beyond the plugin grants.
 */
import { LookalikeError } from "../errors.ts";
import { ClusterRefusal, type Post } from "./caller.ts";
import { unlessMalformed } from "./json-spans.ts";
import type { Privilege } from "./rights.ts";

/** An alias reaches a document that is never at this term. Any other name fails without being created. */
const NEVER_APPLIES = `require_alias=true&if_seq_no=0&if_primary_term=${Number.MAX_SAFE_INTEGER}`;

const BEYOND_THE_PLUGIN = new Set([
  "index_not_found_exception",
  "index_closed_exception",
  "document_missing_exception",
  "routing_missing_exception",
  "version_conflict_engine_exception",
]);

function requestFor(privilege: Privilege): [target: string, body: string] {
  if (privilege === "read") return ["_search?size=0", '{"query":{"match_none":{}}}'];
  // For every kind of write: an index request may fail on its name before it has been judged.
  return [`_update/-?${NEVER_APPLIES}`, '{"doc":{}}'];
}

export async function probe(post: Post, name: string, privilege: Privilege): Promise<boolean> {
  const [target, body] = requestFor(privilege);
  type Reply = { _shards?: { successful: number } };
  try {
    const reply = await post<Reply>(`/${encodeURIComponent(name)}/${target}`, body);
    // The plugin may leave out what is forbidden, and answer 200 from no shard.
    return (reply._shards?.successful ?? 0) > 0;
  } catch (cause) {
    if (!(cause instanceof ClusterRefusal) || [401, 429].includes(cause.status)) throw cause;
    if (cause.status === 403) return false;
    const type = unlessMalformed(() => JSON.parse(cause.body.toString())?.error?.type);
    if (BEYOND_THE_PLUGIN.has(type)) return true;
    const reason = `the cluster answered ${cause.status} to a check of the caller's rights on [${name}]`;
    throw new LookalikeError("cluster_unavailable", reason, { cause });
  }
}
