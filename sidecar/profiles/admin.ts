import type { Client } from "@elastic/elasticsearch";
import { isBlocked } from "../cluster/client.ts";
import { describeIndices } from "../cluster/indices.ts";
import { LookalikeError } from "../errors.ts";
import { type Coverage, type CoveredIndex, withLayout } from "./coverage.ts";
import { type Mappings, prunesSource } from "./mappings.ts";
import { namesIndex, type Profile, patternsOverlap } from "./profile.ts";
import type { Registry } from "./registry.ts";
import { type Layout, ROOT } from "./stored-shape.ts";

export interface ProfileAdmin {
  /** Maps the indices that exist before the profile takes effect, so that mistakes show now. */
  put(profile: Profile): Promise<{ covers: string[]; warnings: string[] }>;
  remove(name: string): void;
  indicesOf(layout: Layout): Promise<CoveredIndex[]>;
  /** Those that go by `name`, or all. Throws when there are none. */
  indicesForJob(layout: Layout, name: string | undefined): Promise<CoveredIndex[]>;
  /** Gives a new index the slots of its siblings, so that a `_reindex` from them keeps its vectors. */
  mapCreated(name: string): Promise<void>;
}

interface Parts {
  client: Client;
  registry: Registry;
  coverage: Coverage;
  mappings: Mappings;
}

const imageSettings = ({ images, vector, url_template, slots }: Profile): string =>
  JSON.stringify([images, vector, url_template, slots]);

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

  async function indicesForJob(layout: Layout, name: string | undefined): Promise<CoveredIndex[]> {
    const indices = (await indicesOf(layout)).filter(({ names }) => !name || names.includes(name));
    if (indices.length > 0) return indices;
    const { profile } = layout;
    const reason = `the profile [${profile.name}] covers no index or alias named [${name ?? profile.indices}]`;
    throw new LookalikeError("not_found", reason);
  }

  function refuseOverlap(profile: Profile, indices: CoveredIndex[]): void {
    const names = [...profile.indices, ...indices.flatMap((index) => index.names)];
    for (const { profile: other } of registry.all()) {
      const shared =
        names.find((name) => namesIndex(other, name)) ??
        other.indices.find((theirs) =>
          profile.indices.some((ours) => patternsOverlap(ours, theirs)),
        );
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
    const warnings = indices
      .filter(prunesSource)
      .map(
        ({ name }) =>
          `[${name}] keeps fields out of _source: its writes wait for their images, it cannot be backfilled, and an update loses the vectors if they are among those fields`,
      );
    for (const index of indices) {
      await mappings.ensure(index, []).catch((error) => {
        // One archived index should not keep the profile from the others.
        if (!isBlocked(error.cause)) throw error;
        warnings.push(error.message);
      });
    }
    // Another profile may have been put in the meantime.
    refuseOverlap(profile, indices);
    const before = registry.get(profile.name)?.profile;
    if (before && imageSettings(before) !== imageSettings(profile)) {
      warnings.push(
        "products that are already indexed need a backfill to match the new image settings",
      );
    }
    for (const { name, dataStream } of indices) {
      if (dataStream || namesIndex(profile, name)) continue;
      warnings.push(
        `[${name}] is covered only through an alias: list a pattern for its successors too, or a rebuild will need a backfill`,
      );
    }
    registry.put(profile);
    coverage.forget();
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

  return { put, remove, indicesOf, indicesForJob, mapCreated };
}

export function hiddenFromSidecar(name: string): LookalikeError {
  const reason = `the sidecar's own credentials lack the view_index_metadata privilege on [${name}]`;
  return new LookalikeError("cluster_unavailable", reason, { passing: false });
}
