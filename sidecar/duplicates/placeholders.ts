import { LookalikeError } from "../errors.ts";
import type { FindPlaceholder } from "../indexing/slots.ts";
import type { Layout } from "../profiles/stored-shape.ts";
import type { Placeholder, PlaceholderStore } from "../store/placeholders.ts";

/** Every image that is written is compared with each. */
const MAX_A_PROFILE = 50;
/** Stored vectors are rounded, and a similarity of 1 should still find the very same image. */
const SLACK = 1e-5;

/** The "no photo" images of each profile, in memory, because every write consults them. */
export interface Placeholders {
  list(profile: string): Placeholder[];
  add(layout: Layout, placeholder: Pick<Placeholder, "name" | "vector" | "minSimilarity">): void;
  remove(profile: string, name: string): void;
  find: FindPlaceholder;
}

export function createPlaceholders(store: PlaceholderStore): Placeholders {
  const byProfile = new Map<string, Placeholder[]>();

  function list(profile: string): Placeholder[] {
    const known = byProfile.get(profile) ?? store.list(profile);
    byProfile.set(profile, known);
    return known;
  }

  return {
    list,
    add({ profile: { name: profile }, space }, placeholder) {
      if (list(profile).some(({ name }) => name === placeholder.name)) {
        throw new LookalikeError(
          "conflict",
          `there is a placeholder [${placeholder.name}] already: delete it, or use another name`,
        );
      }
      if (list(profile).length >= MAX_A_PROFILE) {
        throw new LookalikeError(
          "conflict",
          `the profile [${profile}] has ${MAX_A_PROFILE} placeholders, which is the most`,
        );
      }
      store.add({ ...placeholder, profile, space: space.id });
      byProfile.delete(profile);
    },
    remove(profile, name) {
      if (!list(profile).some((each) => each.name === name)) {
        throw new LookalikeError(
          "not_found",
          `the profile [${profile}] has no placeholder [${name}]`,
        );
      }
      store.remove(profile, name);
      byProfile.delete(profile);
    },
    find: ({ profile, space }, vector) =>
      list(profile.name).find(
        (each) =>
          each.space === space.id &&
          each.vector.reduce((sum, value, at) => sum + value * (vector[at] as number), 0) >=
            each.minSimilarity - SLACK,
      )?.name,
  };
}
