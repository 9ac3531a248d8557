import type { estypes } from "@elastic/elasticsearch";
import { dialectFor, type Engine, hasPassthrough } from "../cluster/engine.ts";
import { LookalikeError } from "../errors.ts";
import { addedFields } from "./mappings.ts";
import { type Layout, slotField } from "./stored-shape.ts";

export interface Template {
  settings: Record<string, string>;
  mappings: estypes.MappingTypeMapping;
}

/** For a new index, which then keeps each cell's vectors together: a probe reads them in one run. */
export function sortedTemplate({ space, fields }: Layout, engine: Engine): Template {
  // A mapping is for good, so its dialect is never guessed.
  if (engine.name === "Elasticsearch" && engine.versions.length === 0) {
    const reason =
      "a template depends on the cluster's version: give the sidecar the [monitor] privilege";
    throw new LookalikeError("conflict", reason);
  }
  const slots = fields[0]?.slots.slice(0, 1) ?? [];
  // An image holds the tokens of every written codebook, and they rise with its id.
  const isLowest = space.written.every(({ id }) => id >= (space.codebook?.id ?? 0));
  return {
    settings: {
      "index.sort.field": slotField(space, slots[0] as string, "tokens"),
      "index.sort.mode": isLowest ? "min" : "max",
    },
    mappings: {
      properties: addedFields(space, slots, {
        dialect: dialectFor(engine),
        withPassthrough: hasPassthrough(engine),
        withStyles: false,
        isNew: true,
      }),
    },
  };
}
