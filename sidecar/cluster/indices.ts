import type { Client, estypes } from "@elastic/elasticsearch";
import ms from "ms";
import { clusterError, isBlocked, statusOf } from "./client.ts";
import { type Dialect, dialectFor, hasPassthrough, supportedEngine } from "./engine.ts";

const SETTINGS = [
  "uuid",
  "number_of_shards",
  "number_of_replicas",
  "gc_deletes",
  "final_pipeline",
  "version.created",
];

export interface MappedField {
  type?: string;
  dynamic?: unknown;
  properties?: Record<string, MappedField>;
}

export interface IndexDescription {
  name: string;
  uuid: string;
  /** The index's own name, its aliases and its data stream. */
  names: string[];
  aliases: Record<string, estypes.IndicesAlias>;
  dataStream?: string;
  shards: number;
  replicas: number;
  /** How long a deleted document's version is remembered. */
  gcDeletesMs: number;
  /** It runs on every index operation, and cannot be skipped. */
  hasFinalPipeline: boolean;
  /** What it takes if it maps no vectors yet. `dialectOf` gives the one that it has. */
  defaultDialect: Dialect;
  /** Whether it can map an object of that type. */
  hasPassthrough: boolean;
  /** Only the fields that were asked for. */
  mapping: MappedField & Pick<estypes.MappingTypeMapping, "_source" | "dynamic_templates">;
}

/** A name that stands for one thing: no list, wildcard or date math. */
export const isPlainName = (name: string): boolean => !/[*,<]|^_all$/.test(name);

export const fieldAt = (mapping: MappedField | undefined, path: string): MappedField | undefined =>
  path.split(".").reduce((field, name) => field?.properties?.[name], mapping);

/**
 * The indices that an expression stands for, as the cluster resolves it. "hidden" means that the
 * sidecar's credentials may not look at the name.
 */
export async function describeIndices(
  client: Client,
  expression: string,
  fieldPaths: string[],
): Promise<IndexDescription[] | "hidden"> {
  const mapped = fieldPaths.map((path) => `properties.${path.replaceAll(".", ".properties.")}`);
  const wanted = ["aliases", "data_stream"].concat(
    SETTINGS.map((name) => `settings.index.${name}`),
    ["_source", "dynamic_templates", ...mapped].map((part) => `mappings.${part}`),
  );
  const engine = await supportedEngine(client);
  try {
    const reply = await client.indices.get({
      index: expression,
      ignore_unavailable: !isPlainName(expression),
      filter_path: wanted.map((part) => `*.${part}`),
    });
    return Object.entries(reply).map(([name, index]) => {
      const { aliases = {}, data_stream: dataStream, settings, mappings = {} } = index;
      const names = [name, ...Object.keys(aliases), ...(dataStream ? [dataStream] : [])];
      const created = Number(settings?.index?.version?.created);
      return {
        name,
        uuid: `${settings?.index?.uuid}`,
        shards: Number(settings?.index?.number_of_shards),
        replicas: Number(settings?.index?.number_of_replicas),
        gcDeletesMs: ms(`${settings?.index?.gc_deletes ?? "60s"}` as ms.StringValue) ?? 0,
        hasFinalPipeline: (settings?.index?.final_pipeline ?? "_none") !== "_none",
        defaultDialect: dialectFor(engine, created),
        hasPassthrough: hasPassthrough(engine, created),
        names,
        aliases,
        dataStream,
        mapping: mappings,
      };
    });
  } catch (error) {
    if (statusOf(error) === 404 || statusOf(error) === 400) return [];
    if (statusOf(error) === 403 && !isBlocked(error)) return "hidden";
    throw clusterError(`look up [${expression}]`, error);
  }
}

/** Where a write to `name` lands, if the cluster accepts it. */
export function writeIndexOf<Index extends IndexDescription>(
  name: string,
  indices: Index[],
): Index | undefined {
  if (indices[0]?.dataStream) {
    // Backing indices end in their generation.
    return indices.reduce((a, b) => (a.name.slice(-6) > b.name.slice(-6) ? a : b));
  }
  if (indices.length === 1) return indices[0];
  return indices.find((index) => index.aliases[name]?.is_write_index);
}
