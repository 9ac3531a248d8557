import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { type Caller, ClusterRefusal } from "./caller.ts";
import { probe } from "./right-probes.ts";

/** The cluster still judges every request. A right that was revoked can only cause a fetch. */
const GRANT_LIFE_MS = 5_000;
const PROBES_AT_ONCE = 8;

export type Privilege = "read" | "create_doc" | "create" | "index" | "delete";

type Question<Answer> = (caller: Caller, names: string[], privilege: Privilege) => Promise<Answer>;

/** Whether the caller holds the privilege on any of the names. Bad credentials throw the 401. */
export interface Rights extends Question<boolean> {
  /** The names on which they hold it. */
  among: Question<Set<string>>;
}

interface PrivilegesReply {
  index: Record<string, Record<string, boolean>>;
}

function unlessNoSuchRoute(error: unknown): undefined {
  const noSuchRoute =
    error instanceof ClusterRefusal &&
    error.status === 400 &&
    error.body.subarray(0, 32).includes('"no handler found');
  if (!noSuchRoute) throw error;
}

async function ask(
  { post }: Caller,
  names: string[],
  privilege: Privilege,
  guarded: boolean,
): Promise<string[]> {
  // To the cluster these are regular expressions, and everyone has the right to one that is empty.
  const literal = names.filter((name) => !name.startsWith("/"));
  if (literal.length === 0) return [];
  const question = JSON.stringify({ index: [{ names: literal, privileges: [privilege] }] });
  const reply = await post<PrivilegesReply>("/_security/user/_has_privileges", question).catch(
    unlessNoSuchRoute,
  );
  if (reply) return literal.filter((name) => reply.index[name]?.[privilege] === true);
  // Search Guard and its like have neither route.
  const plugin =
    guarded || (await post("/_plugins/_security/authinfo", "{}").catch(unlessNoSuchRoute));
  if (plugin === undefined) return literal;
  const held = await pLimit(PROBES_AT_ONCE).map(literal, (name) => probe(post, name, privilege));
  return literal.filter((_, at) => held[at]);
}

/** `guarded` says that the sidecar itself needs credentials, so something in the cluster judges callers. */
export function createRights({ guarded }: { guarded: boolean }): Rights {
  const grants = new LRUCache<string, true>({ max: 10_000, ttl: GRANT_LIFE_MS });

  const among: Rights["among"] = async (caller, names, privilege) => {
    const asker = createHash("sha256").update(JSON.stringify([caller.identity(), privilege]));
    const keyOf = (name: string): string => asker.copy().update(name).digest("base64");
    const held = new Set(names.filter((name) => grants.has(keyOf(name))));
    const unknown = [...new Set(names)].filter((name) => !held.has(name));
    for (const name of await ask(caller, unknown, privilege, guarded)) {
      grants.set(keyOf(name), true);
      held.add(name);
    }
    return held;
  };

  const any: Question<boolean> = async (...question) => (await among(...question)).size > 0;
  return Object.assign(any, { among });
}
