/** What it takes to make a sidecar's profiles those of a file. */
import { isDeepStrictEqual } from "node:util";
import { LookalikeError } from "../../errors.ts";
import { type Profile, patternsOverlap } from "../../profiles/profile.ts";
import { templateWithoutSecrets } from "../../secrets.ts";

export interface Difference {
  setting: string;
  from?: unknown;
  to?: unknown;
}

export interface Step {
  name: string;
  /** `keep` is for a profile that is not in the file. */
  action: "delete" | "update" | "create" | "none" | "keep";
  differences: Difference[];
}

const isGroup = (value: unknown): boolean =>
  value === undefined || (typeof value === "object" && !Array.isArray(value));

function differencesAt(path: string[], from: unknown, to: unknown): Difference[] {
  if (isGroup(from) && isGroup(to)) {
    const [before, after] = [
      new Map(Object.entries(from ?? {})),
      new Map(Object.entries(to ?? {})),
    ];
    return [...new Set([...after.keys(), ...before.keys()])].flatMap((key) =>
      differencesAt([...path, key], before.get(key), after.get(key)),
    );
  }
  const setting = path.join(".");
  if (isDeepStrictEqual(from, to) || setting === "name") return [];
  const shown = (value: unknown): unknown =>
    setting === "url_template" && value ? templateWithoutSecrets(`${value}`) : value;
  return [{ setting, from: shown(from), to: shown(to) }];
}

/** A profile that is put with no `model` keeps the one that it has. */
export const differences = (stored: Profile | undefined, wanted: Profile): Difference[] =>
  differencesAt([], stored, { ...wanted, model: wanted.model ?? (wanted.images && stored?.model) });

const sharedPattern = (one: Profile, other: Profile): string | undefined =>
  one.indices.find((ours) => other.indices.some((theirs) => patternsOverlap(ours, theirs)));

function refuseOverlaps(profiles: Profile[]): void {
  for (const [at, one] of profiles.entries()) {
    for (const other of profiles.slice(at + 1)) {
      const shared = sharedPattern(one, other);
      const reason = `The profiles ${one.name} and ${other.name} would both cover ${shared}`;
      if (shared) throw new LookalikeError("conflict", reason);
    }
  }
}

/** The sidecar refuses an index that another profile still covers, so that one goes first. */
function inWorkingOrder(wanted: Profile[], stored: Profile[]): Profile[] {
  const [waiting, ordered] = [[...wanted], [] as Profile[]];
  const blocks = ({ name }: Profile, next: Profile): boolean =>
    name !== next.name && stored.some((old) => old.name === name && sharedPattern(old, next));
  while (waiting.length > 0) {
    const free = waiting.findIndex((next) => !waiting.some((other) => blocks(other, next)));
    if (free < 0) {
      const reason = `${waiting.map(({ name }) => name).join(" and ")} take indices from each other. Move one index at a time`;
      throw new LookalikeError("conflict", reason);
    }
    ordered.push(...waiting.splice(free, 1));
  }
  return ordered;
}

/** In the order in which they can be taken. */
export function planFor(wanted: Profile[], stored: Profile[], prune: boolean): Step[] {
  const others = stored.filter(({ name }) => !wanted.some((each) => each.name === name));
  refuseOverlaps(prune ? wanted : [...wanted, ...others]);
  return [
    ...others.map(
      ({ name }): Step => ({ name, action: prune ? "delete" : "keep", differences: [] }),
    ),
    ...inWorkingOrder(wanted, stored).map((profile): Step => {
      const before = stored.find(({ name }) => name === profile.name);
      const found = differences(before, profile);
      const action = !before ? "create" : found.length > 0 ? "update" : "none";
      return { name: profile.name, action, differences: found };
    }),
  ];
}
