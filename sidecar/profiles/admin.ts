import type { Client } from "@elastic/elasticsearch";
import { describeIndices } from "../cluster/indices.ts";
import { LookalikeError } from "../errors.ts";
import { type Coverage, type CoveredIndex, withLayout } from "./coverage.ts";
import { type Mappings, prunesSource } from "./mappings.ts";
import { namesIndex, type Profile } from "./profile.ts";
import type { Registry } from "./registry.ts";
import { type Layout, ROOT } from "./stored-shape.ts";

export interface ProfileAdmin {
  /** Maps the indices that exist before the profile takes effect, so that mistakes show now. */
  put(profile: Profile): Promise<{ covers: string[]; warnings: string[] }>;
  remove(name: string): void;
  indicesOf(layout: Layout): Promise<CoveredIndex[]>;
  /** Gives a new index the slots of its siblings, so that a `_reindex` from them keeps its vectors. */
  mapCreated(name: string): Promise<void>;
}

interface Parts {
  client: Client;
  registry: Registry;
  coverage: Coverage;
  mappings: Mappings;
}

export function createProfileAdmin({ client, registry, coverage, mappings }: Parts): ProfileAdmin {
  async function indicesOf(layout: Layout): Promise<CoveredIndex[]> {
    const { indices: patterns, vector } = layout.profile;
    const fields = vector ? [ROOT, vector.field] : [ROOT];
    const found = new Map<string, CoveredIndex>();
    for (const pattern of patterns) {
      const indices = await describeIndices(client, pattern, fields);
      if (indices === "hidden") throw hiddenFromSidecar(pattern);
      for (const index of indices) found.set(index.name, withLayout(index, layout));
    }
    return [...found.values()];
  }

  function refuseOverlap(profile: Profile, indices: CoveredIndex[]): void {
    const names = [...profile.indices, ...indices.flatMap((index) => index.names)];
    for (const { profile: other } of registry.all()) {
      const shared =
        names.find((name) => namesIndex(other, name)) ??
        other.indices.find((pattern) => namesIndex(profile, pattern));
      if (other.name !== profile.name && shared !== undefined) {
        throw new LookalikeError(
          "conflict",
          `the profile [${other.name}] already covers [${shared}]`,
        );
      }
    }
  }

  async function put(profile: Profile): ReturnType<ProfileAdmin["put"]> {
    const indices = await indicesOf(registry.layoutOf(profile));
    refuseOverlap(profile, indices);
    for (const index of indices) await mappings.ensure(index, []);
    // Another profile may have been put in the meantime.
    refuseOverlap(profile, indices);
    registry.put(profile);
    coverage.forget();
    const warnings = indices
      .filter(prunesSource)
      .map(
        ({ name }) => `[${name}] keeps [${ROOT}] out of _source, so an update loses its vectors`,
      );
    return { covers: indices.map(({ name }) => name), warnings };
  }

  function remove(name: string): void {
    registry.remove(name);
    coverage.forget();
  }

  async function mapCreated(name: string): Promise<void> {
    const { writeIndex } = await coverage.current(name);
    if (!writeIndex) return;
    const siblings = await indicesOf(writeIndex.layout);
    await mappings.ensure(
      writeIndex,
      siblings.flatMap(({ slots }) => slots),
    );
  }

  return { put, remove, indicesOf, mapCreated };
}

export function hiddenFromSidecar(name: string): LookalikeError {
  const reason = `the sidecar's own credentials lack the view_index_metadata privilege on [${name}]`;
  return new LookalikeError("cluster_unavailable", reason);
}
