import type { Client } from "@elastic/elasticsearch";
import { isBlocked } from "../cluster/client.ts";
import { describeIndices } from "../cluster/indices.ts";
import type { Embedders } from "../embedding/embedders.ts";
import { LookalikeError } from "../errors.ts";
import { type Coverage, type CoveredIndex, withLayout } from "./coverage.ts";
import { countHolding, otherSpaces } from "./held-vectors.ts";
import { type Mappings, prunesSource } from "./mappings.ts";
import { pinningOf } from "./pinning.ts";
import { namesIndex, type Profile, patternsOverlap } from "./profile.ts";
import type { Registry } from "./registry.ts";
import { ADDED_FIELDS } from "./status-fields.ts";
import { eachModel, type Layout } from "./stored-shape.ts";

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
  embedders: Embedders;
}

const imageSettings = ({ images, vector, url_template, slots }: Profile): string =>
  JSON.stringify([images, vector, url_template, slots]);

export function createProfileAdmin(parts: Parts): ProfileAdmin {
  const { client, registry, coverage, mappings, embedders } = parts;
  async function indicesOf(layout: Layout): Promise<CoveredIndex[]> {
    const { indices: patterns, vector } = layout.profile;
    const fields = vector ? [...ADDED_FIELDS, vector.field] : ADDED_FIELDS;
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

  async function refuseOtherModel(before: Layout, { model }: Profile): Promise<void> {
    const { profile, space, standby } = before;
    const held = await countHolding(client, await indicesOf(before), [space.id]);
    if (held === 0 && !standby) return;
    const way = standby
      ? `${standby.model?.name} is on standby: switch to it with POST /_lookalike/profiles/${profile.name}/models/switch, or run the job retire_model`
      : `run the job change_model (lookalike models change ${model} --profile ${profile.name}), which keeps them findable`;
    throw new LookalikeError(
      "conflict",
      `[model] cannot be changed here, as ${held} products hold the vectors of ${space.model?.name}: ${way}`,
    );
  }

  async function put(given: Profile): ReturnType<ProfileAdmin["put"]> {
    const stored = registry.get(given.name);
    const { profile, pins, ...pinning } = await pinningOf(embedders, given, stored);
    if (stored && pinning.changesModel) await refuseOtherModel(stored, profile);
    const indices = await indicesOf(registry.layoutOf(profile, pins));
    refuseOverlap(profile, indices);
    const warnings = indices
      .filter(prunesSource)
      .map(
        ({ name }) =>
          `[${name}] keeps fields out of _source: its writes wait for their images, and it cannot be backfilled`,
      );
    for (const index of indices) {
      await mappings.ensure(index, []).catch((error) => {
        // One archived index should not keep the profile from the others.
        if (!isBlocked(error.cause)) throw error;
        warnings.push(error.message);
      });
    }
    const others = stored ? 0 : await countHolding(client, indices, otherSpaces(indices));
    if (others > 0) {
      warnings.push(
        `${others} products hold the vectors of another model, and need a backfill to be found with this one`,
      );
    }
    // A switch in the meantime must not be undone.
    if (registry.get(given.name) !== stored) return put(given);
    // Another profile may have been put too.
    refuseOverlap(profile, indices);
    const before = stored?.profile;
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
    registry.put(profile, pins);
    return {
      covers: indices.map(({ name }) => name),
      warnings: [...pinning.warnings, ...warnings],
    };
  }

  async function mapCreated(name: string): Promise<void> {
    const { writeIndex } = await coverage.current(name);
    if (!writeIndex) return;
    const siblings = await indicesOf(writeIndex.layout);
    for (const layout of eachModel(writeIndex.layout)) {
      const slots = siblings.flatMap((sibling) => withLayout(sibling, layout).slots);
      await mappings.ensure(withLayout(writeIndex, layout), slots);
    }
  }

  return { put, remove: registry.remove, indicesOf, indicesForJob, mapCreated };
}

export function hiddenFromSidecar(name: string): LookalikeError {
  const reason = `the sidecar's own credentials lack the view_index_metadata privilege on [${name}]`;
  return new LookalikeError("cluster_unavailable", reason, { passing: false });
}
