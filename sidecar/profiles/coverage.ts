import type { Client } from "@elastic/elasticsearch";
import {
  describeIndices,
  fieldAt,
  type IndexDescription,
  writeIndexOf,
} from "../cluster/indices.ts";
import { createRecentCache } from "../recent-cache.ts";
import { mappedSlots } from "./dialect.ts";
import type { Registry } from "./registry.ts";
import { ADDED_FIELDS } from "./status-fields.ts";
import { eachModel, type Layout, PRIVATE, ROOT } from "./stored-shape.ts";

/** How long a change made on the cluster directly can go unnoticed. */
const LOOKUP_LIFE_MS = 2_000;

export interface CoveredIndex extends IndexDescription {
  layout: Layout;
  /** The profile's slots that this index maps. A slot is mapped when it is first needed. */
  slots: string[];
}

export interface Lookup {
  found: "some" | "none" | "hidden";
  covered: CoveredIndex[];
  /** True also for an index that has left its profile, as after an alias swap. */
  holdsPrivateFields?: boolean;
  /** Whether all that it stands for is one shard. */
  oneShard?: boolean;
  /** Where a write to the name lands, when that index is covered. */
  writeIndex?: CoveredIndex;
  /** The profile for writes to the name, also when the index is yet to be created. */
  writeLayout?: Layout;
}

/** Answers which profile covers the indices behind a name, an alias or a pattern. */
export interface Coverage {
  recent(expression: string): Promise<Lookup>;
  /** The same, if it takes no waiting. */
  ready(expression: string): Lookup | undefined;
  current(expression: string): Promise<Lookup>;
  forget(): void;
}

export function withLayout(index: IndexDescription, layout: Layout): CoveredIndex {
  const slots = layout.fields.flatMap((field) => field.slots);
  return { ...index, layout, slots: mappedSlots(index, layout.space, slots) };
}

export const isMapped = (index: CoveredIndex): boolean =>
  eachModel(index.layout).some((layout) => withLayout(index, layout).slots.length > 0);

/** `<logs-{now/d}>` as a name that the same patterns match. */
export const withoutDateMath = (name: string): string =>
  name.startsWith("<") ? name.slice(1, -1).replace(/\{.*\}/, "0") : name;

export function createCoverage(client: Client, registry: Registry): Coverage {
  // A name that does not exist may be given to an alias at any moment, so that is not remembered.
  const lookups = createRecentCache<Lookup>(({ found }) => (found === "none" ? 0 : LOOKUP_LIFE_MS));
  registry.onChange(lookups.clear);

  async function current(expression: string): Promise<Lookup> {
    const ownVectorFields = registry.all().flatMap(({ profile }) => profile.vector?.field ?? []);
    const indices = await describeIndices(client, expression, [
      ...ADDED_FIELDS,
      ...ownVectorFields,
    ]);
    if (indices === "hidden" || indices.length === 0) {
      const writeLayout = registry.naming([withoutDateMath(expression)]);
      return { found: indices === "hidden" ? indices : "none", covered: [], writeLayout };
    }
    const covered = indices.flatMap((index) => {
      const layout = registry.naming(index.names);
      return layout ? [withLayout(index, layout)] : [];
    });
    const written = writeIndexOf(expression, indices);
    const writeIndex = covered.find(({ name }) => name === written?.name);
    const holdsPrivateFields = indices.some(({ mapping }) =>
      fieldAt(mapping, `${ROOT}.${PRIVATE}`),
    );
    return {
      found: "some",
      covered,
      holdsPrivateFields,
      oneShard: indices.length === 1 && indices[0]?.shards === 1,
      writeIndex,
      writeLayout: writeIndex?.layout,
    };
  }

  return {
    current,
    recent: (expression) => lookups.get(expression, () => current(expression)),
    ready: (expression) => lookups.ready(expression, () => current(expression)),
    forget: lookups.clear,
  };
}
