import type { Client } from "@elastic/elasticsearch";
import { createRecentCache } from "../recent-cache.ts";
import type { IndexDescription } from "./indices.ts";

const SETTING = "index.mapping.exclude_source_vectors";

/** Whether an index leaves vectors out of `_source`, as one that was created on 9.2 does. */
export type HidesVectors = (index: IndexDescription) => Promise<boolean>;

export function createHiddenVectorCheck(client: Client): HidesVectors {
  // The setting is fixed when the index is created.
  const answers = createRecentCache<boolean>(() => Infinity);
  return ({ uuid, name: index }) =>
    answers.get(uuid, async () => {
      const reply = await client.indices.getSettings({
        index,
        name: SETTING,
        include_defaults: true,
        flat_settings: true,
      });
      const { settings, defaults } = reply[index] ?? {};
      return { ...defaults, ...settings }[SETTING] === "true";
    });
}
