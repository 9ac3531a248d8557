import type { estypes } from "@elastic/elasticsearch";
import type { Dialect } from "../cluster/engine.ts";
import { addedFields } from "./mappings.ts";
import { type Layout, slotField } from "./stored-shape.ts";

export interface Template {
  settings: Record<string, string>;
  mappings: estypes.MappingTypeMapping;
}

/** For a new index, which then keeps each cell's vectors together: a probe reads them in one run. */
export function sortedTemplate({ space, fields }: Layout, dialect: Dialect): Template {
  const slots = fields[0]?.slots.slice(0, 1) ?? [];
  // An image holds the tokens of every written codebook, and they rise with its id.
  const isLowest = space.written.every(({ id }) => id >= (space.codebook?.id ?? 0));
  return {
    settings: {
      "index.sort.field": slotField(space, slots[0] as string, "tokens"),
      "index.sort.mode": isLowest ? "min" : "max",
    },
    mappings: {
      properties: addedFields(space, slots, { dialect, withStyles: false, isNew: true }),
    },
  };
}
