import { LookalikeError } from "../errors.ts";
import type { FindPlaceholder } from "../indexing/slots.ts";
import { dot } from "../learning/dense.ts";
import type { Layout } from "../profiles/stored-shape.ts";
import type { Placeholder, PlaceholderStore } from "../store/placeholders.ts";

/** Every image that is written is compared with each. */
const MAX_A_PROFILE = 50;
/** Stored vectors are rounded, and a similarity of 1 should still find the very same image. */
const SLACK = 1e-5;

/** The "no photo" images of each profile, in memory, because every write consults them. */
export interface Placeholders {
  /** Each name once: in the space of `layout` where it has a vector there. */
  byName(layout: Layout): Placeholder[];
  add(layout: Layout, placeholder: Pick<Placeholder, "name" | "vector" | "minSimilarity">): void;
  remove(profile: string, name: string): void;
  find: FindPlaceholder;
  /** Drops what is held in memory, after the store has changed underneath. */
  reload(): void;
}

export function createPlaceholders(store: PlaceholderStore): Placeholders {
  const byProfile = new Map<string, Placeholder[]>();

  function list(profile: string): Placeholder[] {
    const known = byProfile.get(profile) ?? store.list(profile);
    byProfile.set(profile, known);
    return known;
  }

  const inSpace = ({ profile, space }: Layout): Placeholder[] =>
    list(profile.name).filter((each) => each.space === space.id);

  return {
    byName(layout) {
      const all = [...list(layout.profile.name), ...inSpace(layout)];
      return [...new Map(all.map((each) => [each.name, each])).values()];
    },
    add(layout, placeholder) {
      const profile = layout.profile.name;
      if (inSpace(layout).some(({ name }) => name === placeholder.name)) {
        throw new LookalikeError(
          "conflict",
          `there is a placeholder [${placeholder.name}] already: delete it, or use another name`,
        );
      }
      if (inSpace(layout).length >= MAX_A_PROFILE) {
        throw new LookalikeError(
          "conflict",
          `the profile [${profile}] has ${MAX_A_PROFILE} placeholders, which is the most`,
        );
      }
      store.add({ ...placeholder, profile, space: layout.space.id });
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
    reload: () => byProfile.clear(),
    find: (layout, vector) =>
      inSpace(layout).find((each) => dot(each.vector, vector) >= each.minSimilarity - SLACK)?.name,
  };
}
