import type { Client } from "@elastic/elasticsearch";
import { createRecentCache } from "../recent-cache.ts";
import type { IndexDescription } from "./indices.ts";

const SETTING = "index.mapping.exclude_source_vectors";

/**
 * Whether an index leaves vectors out of `_source`, as one that was created on 9.2 does. Undefined
 * on a cluster that has no such setting, and so no parameter to undo it.
 */
export type HidesVectors = (index: IndexDescription) => Promise<boolean | undefined>;

export function createHiddenVectorCheck(client: Client): HidesVectors {
  const answers = createRecentCache<boolean | undefined>(() => 60_000);
  return ({ uuid, name: index }) =>
    answers.get(uuid, async () => {
      // Asked for by name, 9.2.0 gives this setting's default as false where it is true.
      const reply = await client.indices.getSettings({
        index,
        include_defaults: true,
        filter_path: `*.*.${SETTING}`,
      });
      const { settings, defaults } = reply[index] ?? {};
      const mapping = (settings ?? defaults)?.index?.mapping as Record<string, unknown> | undefined;
      const value = mapping?.exclude_source_vectors;
      return value === undefined ? undefined : `${value}` === "true";
    });
}
