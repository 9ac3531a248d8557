import { isPlainName } from "../cluster/indices.ts";
import { LookalikeError } from "../errors.ts";
import type { Asker } from "../images/query-images.ts";
import { type Coverage, type CoveredIndex, withLayout } from "../profiles/coverage.ts";
import { onModel } from "../profiles/pins.ts";
import type { Registry } from "../profiles/registry.ts";
import type { Layout, Space } from "../profiles/stored-shape.ts";
import type { Caller } from "../proxy/caller.ts";
import type { Rights } from "../proxy/rights.ts";
import { type Scope, searchIn, withoutOwnFields } from "./neighbours.ts";
import { createReadableFinder } from "./readable.ts";
import { profileShowing } from "./stored-vectors.ts";

/** What a clause searches. */
export interface Target {
  layout: Layout;
  space: Space;
  indices: CoveredIndex[];
  /** Every slot that one of the indices maps. */
  slots: string[];
  /** Whether the search can reach only one shard. */
  oneShard?: boolean;
  /** An alias, routing or a point in time may leave documents out. */
  filtered: boolean;
  /** Absent on an admin route. */
  asker?: Asker;
}

/** The clause's keys that say which vectors to search. */
interface Choice {
  profile?: string;
  model?: string;
}

/** Checks the caller's rights first, so that nothing is fetched, embedded or revealed without them. */
export type FindTarget = (caller: Caller, scope: Scope, choice?: Choice) => Promise<Target>;

/** A point in time names no index, so the cluster is asked which ones it holds. */
async function indicesOfPointInTime(scope: Scope): Promise<string[]> {
  const aggs = { indices: { terms: { field: "_index", size: 10_000 } } };
  type Reply = { aggregations?: { indices: { buckets: { key: string }[] } } };
  const body = { size: 0, terminate_after: 1, aggs };
  const reply = await searchIn<Reply>(withoutOwnFields(scope), body, "aggregations");
  return reply.aggregations?.indices.buckets.map(({ key }) => key) ?? [];
}

function chooseLayout(layouts: Layout[], label: string, { profile, model }: Choice): Layout {
  const named = layouts
    .filter((layout) => (profile ?? layout.profile.name) === layout.profile.name)
    .map((layout) => onModel(layout, model));
  const [layout] = named;
  if (!layout) {
    const which = profile === undefined ? "no profile" : `no profile named [${profile}]`;
    const reason = `${which} covers [${label}]: make one with PUT /_lookalike/profiles/{name}`;
    throw new LookalikeError("no_profile", reason);
  }
  const other = named.find(({ space }) => space.id !== layout.space.id);
  if (other) {
    const kinds = [layout, other].map(
      ({ profile: { name }, space }) =>
        `[${name}] has ${space.model?.name ?? `its own, of ${space.dims} dimensions`}`,
    );
    const reason = `the profiles of [${label}] hold different kinds of vector, which cannot be compared (${kinds.join(", and ")}): name one with [profile]`;
    throw new LookalikeError("no_profile", reason);
  }
  return layout;
}

export function createTargetFinder(
  coverage: Coverage,
  registry: Registry,
  rights: Rights,
): FindTarget {
  const readable = createReadableFinder(coverage, rights);

  /** It has no neighbours under any profile, so any that the caller may search will do. */
  async function ofEmptyPointInTime(caller: Caller, profile: string | undefined): Promise<Target> {
    const patterns = registry.all().flatMap((each) => each.profile.indices);
    const label = "the point in time";
    // An error would quote the profiles' patterns.
    const found = await readable.named(caller, patterns.join()).catch(() => undefined);
    const layouts = found?.covered.map((index) => index.layout) ?? [];
    const layout = chooseLayout(layouts, label, { profile: profile ?? layouts[0]?.profile.name });
    const asker = { identity: caller.identity, seesIn: async () => undefined };
    return { layout, space: layout.space, indices: [], slots: [], filtered: true, asker };
  }

  return async (caller, scope, { profile, model } = {}) => {
    const pinned = scope.sections?.pit !== undefined;
    const expression = pinned ? (await indicesOfPointInTime(scope)).join() : scope.index || "_all";
    if (expression === "") return ofEmptyPointInTime(caller, profile);

    const { covered, planned, oneShard } = await (pinned ? readable.shown : readable.named)(
      caller,
      expression,
    );
    const layouts = [...(planned ? [planned] : []), ...covered.map((index) => index.layout)];
    const layout = chooseLayout(layouts, expression, { profile, model });
    const indices = covered
      .filter((index) => (profile ?? index.layout.profile.name) === index.layout.profile.name)
      .map((index) => (model ? withLayout(index, onModel(index.layout, model)) : index));
    const throughFilter = ({ aliases }: CoveredIndex): boolean =>
      Object.entries(aliases).some(
        ([name, alias]) =>
          (alias.filter || alias.search_routing) &&
          (name === expression || !isPlainName(expression)),
      );
    const { routing, preference } = scope.parameters ?? {};
    const { space } = layout;
    const slots = [...new Set(indices.flatMap((index) => index.slots))];
    return {
      layout,
      space,
      indices,
      slots,
      oneShard,
      asker: {
        identity: caller.identity,
        seesIn: (url) => profileShowing(scope, { space, slots, indices }, url),
      },
      filtered:
        pinned || !!routing || !!preference?.startsWith("_shards") || indices.some(throughFilter),
    };
  };
}
