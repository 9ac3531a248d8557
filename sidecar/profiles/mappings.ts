import type { Client, estypes } from "@elastic/elasticsearch";
import { clusterError, reasonOf, statusOf } from "../cluster/client.ts";
import type { Dialect } from "../cluster/engine.ts";
import { fieldAt } from "../cluster/indices.ts";
import { LookalikeError } from "../errors.ts";
import type { Coverage, CoveredIndex } from "./coverage.ts";
import { dialectOf } from "./dialect.ts";
import { fieldLostOnUpdate } from "./source-filter.ts";
import { copiesMapping, INDEXED, indexedMapping, STATUS, STATUS_FIELDS } from "./status-fields.ts";
import { mappingOf, PRIVATE, ROOT, type Space, styleField } from "./stored-shape.ts";

interface Options {
  beforeWrite?: boolean;
  /** Map the style vectors although no model writes them yet. */
  styles?: boolean;
}

export interface Mappings {
  /** Maps what is missing of `slots`, and returns every slot that the index then has. */
  ensure(index: CoveredIndex, slots: string[], options?: Options): Promise<string[]>;
}

/** Writing to an index whose own field has our name would destroy that field's data. */
function refuseForeignField(index: CoveredIndex): void {
  const root = fieldAt(index.mapping, ROOT);
  if (!root || root.properties?.[PRIVATE]) return;
  const fields = Object.keys(root.properties ?? {});
  if (
    fields.length > 0 &&
    fields.every((field) => field in STATUS_FIELDS) &&
    root.type !== "nested"
  )
    return;
  throw new LookalikeError("conflict", `[${index.name}] has a field [${ROOT}] of its own`);
}

const cannotMap = ({ name }: CoveredIndex, reason: string, cause?: unknown): LookalikeError =>
  new LookalikeError(
    "conflict",
    `the mapping of [${name}] cannot take the [${ROOT}] fields: ${reason}`,
    { cause },
  );

/** A mapped field hides the passthrough keyword of its name, and the cluster sees no conflict in that. */
function refuseMistypedStatus(index: CoveredIndex): void {
  for (const [key, { type }] of Object.entries(STATUS_FIELDS)) {
    const mapped = fieldAt(index.mapping, `${ROOT}.${key}`);
    if (!mapped || mapped.type === type) continue;
    throw cannotMap(
      index,
      `[${ROOT}.${key}] is mapped as [${mapped.type ?? "object"}] and not [${type}], as when documents are copied with their [${ROOT}] into an index that is not prepared for it: reindex into a new index that a profile covers`,
    );
  }
}

function refuseLossySource(index: CoveredIndex): void {
  const lost = fieldLostOnUpdate(index);
  if (!lost) return;
  throw cannotMap(
    index,
    `its _source leaves out [${lost}], which a product would lose at its first update: reindex into an index whose _source keeps all of [${ROOT}]`,
  );
}

/** A field that the mapping keeps out of `_source` vanishes at a document's first update. */
export function prunesSource({ mapping }: CoveredIndex): boolean {
  const { enabled, includes = [], excludes = [] } = mapping._source ?? {};
  return enabled === false || includes.length + excludes.length > 0;
}

/** Whether the shop has said nothing of its vector field, in its mapping or in a dynamic template. */
const isLeftToChance = ({ mapping }: CoveredIndex, field: string): boolean =>
  !fieldAt(mapping, field) &&
  !/"(dense|knn)_vector"/.test(JSON.stringify(mapping.dynamic_templates ?? []));

/** An index of the script dialect that has the public keywords already gains nothing from copies. */
const hidesStatus = (index: CoveredIndex): boolean =>
  dialectOf(index) === "knn" || (index.hasPassthrough && !fieldAt(index.mapping, `${ROOT}.state`));

interface Shape {
  dialect: Dialect;
  withStyles: boolean;
  isNew: boolean;
  /** An engine of the script dialect may have no `passthrough`. */
  withPassthrough: boolean;
}

export function addedFields(
  space: Space,
  slots: string[],
  { dialect, withStyles, isNew, withPassthrough }: Shape,
): Record<string, estypes.MappingProperty> {
  const root = mappingOf(space, slots, dialect, withStyles);
  if (!withPassthrough)
    return { [ROOT]: { ...root, properties: { ...STATUS_FIELDS, ...root.properties } } };
  const { properties } = fieldAt(root, PRIVATE) as estypes.MappingObjectProperty;
  return {
    [ROOT]: {
      ...root,
      // A synthetic source would lose the public keys. The cluster takes this for a new object only.
      ...(isNew && { synthetic_source_keep: "all" }),
      properties: { [PRIVATE]: { properties: { ...properties, [STATUS]: copiesMapping } } },
    },
    [INDEXED]: indexedMapping,
  };
}

export function createMappings(client: Client, coverage: Coverage): Mappings {
  async function ensure(
    index: CoveredIndex,
    wanted: string[],
    options?: Options,
  ): Promise<string[]> {
    refuseForeignField(index);
    refuseMistypedStatus(index);
    refuseLossySource(index);
    const { space, fields, profile } = index.layout;
    // A patch also names the slots that it clears, and whoever wrote the document chose those names.
    const own = wanted.filter((slot) => fields.some((field) => field.slots.includes(slot)));
    const slots = [...new Set([...index.slots, ...(fields[0]?.slots.slice(0, 1) ?? []), ...own])];
    const properties: Record<string, estypes.MappingProperty> = {};
    // Without `dynamic: false` the fields were mapped by chance, and the cluster must compare them.
    const mappedByUs = `${fieldAt(index.mapping, ROOT)?.dynamic}` === "false";
    const wantsStyles = options?.styles || space.styles.length > 0;
    const lacksStyles = wantsStyles && !fieldAt(index.mapping, styleField(space, "a", "stamp"));
    // As after a copy of the mapping that left it out. A strict index would refuse every product.
    const withPassthrough = hidesStatus(index);
    const lacksStatus = withPassthrough && !fieldAt(index.mapping, INDEXED);
    if (slots.length > index.slots.length || !mappedByUs || lacksStyles || lacksStatus) {
      const [dialect, isNew] = [dialectOf(index), !fieldAt(index.mapping, ROOT)];
      Object.assign(
        properties,
        addedFields(space, slots, { dialect, withStyles: wantsStyles, isNew, withPassthrough }),
      );
    }
    if (options?.beforeWrite && profile.vector && isLeftToChance(index, profile.vector.field)) {
      // Left to dynamic mapping, the shop's vectors would get an HNSW graph that nothing uses.
      properties[profile.vector.field] = { type: "object", enabled: false };
    }
    if (Object.keys(properties).length === 0) return slots;
    try {
      await client.indices.putMapping({ index: index.name, properties });
    } catch (cause) {
      if (statusOf(cause) !== 400) throw clusterError(`map [${index.name}]`, cause);
      throw cannotMap(index, reasonOf(cause), cause);
    }
    coverage.forget();
    return slots;
  }

  return { ensure };
}
