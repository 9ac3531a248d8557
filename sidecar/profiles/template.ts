import type { estypes } from "@elastic/elasticsearch";
import { dialectFor, type Engine, hasPassthrough } from "../cluster/engine.ts";
import { LookalikeError } from "../errors.ts";
import { addedFields } from "./mappings.ts";
import { type Layout, slotField } from "./stored-shape.ts";

export interface Template {
  settings: Record<string, string>;
  mappings: estypes.MappingTypeMapping;
}

/** 9.2 keeps such a field out of `_source`, which every hit is read from. It takes any length of vector. */
const ownVectors = (dims: number): estypes.MappingProperty => ({
  type: "dense_vector",
  dims,
  similarity: "max_inner_product",
  index_options: { type: "flat" },
});

/** For a new index, which then keeps each cell's vectors together: a probe reads them in one run. */
export function sortedTemplate({ space, fields, profile }: Layout, engine: Engine): Template {
  // A mapping is for good, so its dialect is never guessed.
  if (engine.name === "Elasticsearch" && engine.versions.length === 0) {
    const reason =
      "a template depends on the cluster's version: give the sidecar the [monitor] privilege";
    throw new LookalikeError("conflict", reason);
  }
  const slots = fields[0]?.slots.slice(0, 1) ?? [];
  // An image holds the tokens of every written codebook, and they rise with its id.
  const isLowest = space.written.every(({ id }) => id >= (space.codebook?.id ?? 0));
  const dialect = dialectFor(engine);
  const shape = {
    dialect,
    withPassthrough: hasPassthrough(engine),
    withStyles: false,
    isNew: true,
  };
  const properties = addedFields(space, slots, shape);
  if (profile.vector && dialect === "knn")
    properties[profile.vector.field] = ownVectors(space.dims);
  return {
    settings: {
      "index.sort.field": slotField(space, slots[0] as string, "tokens"),
      "index.sort.mode": isLowest ? "min" : "max",
    },
    mappings: { properties },
  };
}
