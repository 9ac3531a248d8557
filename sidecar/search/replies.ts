import { isPlainName } from "../cluster/indices.ts";
import type { Timer } from "../metrics/timer.ts";
import type { Coverage, Lookup } from "../profiles/coverage.ts";
import { withoutPrivateFields } from "../profiles/private-fields.ts";
import type { Registry } from "../profiles/registry.ts";
import type { Changes } from "../proxy/exchange.ts";

/** A lookup may need the master, or meet a frozen node, while the search itself could be served. */
const LOOKUP_PATIENCE_MS = 1_000;
const NO_LOOKUPS_MS = 30_000;

/** Undefined when a reply from these indices cannot hold private fields, and so may be streamed. */
export type ReplyEditor = (
  expression: string | undefined,
  timer: Timer,
) => Promise<Changes["editReply"]>;

export function createReplyEditor(coverage: Coverage, registry: Registry): ReplyEditor {
  let stalledAt = -Infinity;

  function lookUp(name: string): Promise<Lookup | undefined> {
    return new Promise((resolve) => {
      if (performance.now() - stalledAt < NO_LOOKUPS_MS) return resolve(undefined);
      const patience = setTimeout(() => {
        stalledAt = performance.now();
        resolve(undefined);
      }, LOOKUP_PATIENCE_MS);
      const settle = (lookup?: Lookup): void => {
        clearTimeout(patience);
        resolve(lookup);
      };
      coverage.recent(name).then(settle, () => settle());
    });
  }

  return async (expression, timer) => {
    if (registry.all().length === 0) return undefined;
    // Looking through a reply costs less than resolving a pattern, and changes no other index's.
    if (expression === undefined || !isPlainName(expression)) return withoutPrivateFields;
    const lookup =
      coverage.ready(expression) ?? (await timer.during("cluster", lookUp(expression)));
    const uncovered = lookup && !lookup.holdsPrivateFields && !lookup.writeLayout;
    return uncovered && !expression.includes(":") ? undefined : withoutPrivateFields;
  };
}
