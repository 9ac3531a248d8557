import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { type Caller, ClusterRefusal } from "./caller.ts";

/** The cluster still judges every request. A right that was revoked can only cause a fetch. */
const GRANT_LIFE_MS = 5_000;

export type Privilege = "read" | "create_doc" | "create" | "index" | "delete";

/** Whether the caller holds the privilege on any of the names. Bad credentials throw the 401. */
export type Rights = (caller: Caller, names: string[], privilege: Privilege) => Promise<boolean>;

interface PrivilegesReply {
  index: Record<string, Record<string, boolean>>;
}

async function ask(caller: Caller, names: string[], privilege: Privilege): Promise<boolean> {
  const question = JSON.stringify({ index: [{ names, privileges: [privilege] }] });
  try {
    const reply = await caller.post<PrivilegesReply>("/_security/user/_has_privileges", question);
    return Object.values(reply.index).some((granted) => granted[privilege]);
  } catch (error) {
    const securityIsOff =
      error instanceof ClusterRefusal &&
      error.status === 400 &&
      error.body.subarray(0, 32).includes('"no handler found');
    if (securityIsOff) return true;
    throw error;
  }
}

export function createRights(): Rights {
  const grants = new LRUCache<string, true>({ max: 10_000, ttl: GRANT_LIFE_MS });
  return async (caller, names, privilege) => {
    const key = createHash("sha256")
      .update(JSON.stringify([caller.identity(), names, privilege]))
      .digest("base64");
    if (grants.has(key)) return true;
    const granted = await ask(caller, names, privilege);
    if (granted) grants.set(key, true);
    return granted;
  };
}
