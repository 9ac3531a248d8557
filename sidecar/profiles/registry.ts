import type { ModelInfo } from "../embedding/embedder.ts";
import { LookalikeError } from "../errors.ts";
import type { ProfileStore } from "../store/profiles.ts";
import { namesIndex, type Profile } from "./profile.ts";
import { type FindCodebooks, type Layout, layoutOf } from "./stored-shape.ts";

/** The stored profiles, in memory, because every request consults them. */
export interface Registry {
  all(): Layout[];
  get(name: string): Layout | undefined;
  /** Throws when there is none. */
  existing(name: string): Layout;
  /** The profile that lists one of an index's names. Of several, the first by name. */
  naming(names: string[]): Layout | undefined;
  layoutOf(profile: Profile): Layout;
  put(profile: Profile): void;
  remove(name: string): void;
}

export function createRegistry(
  store: ProfileStore<Profile>,
  model: ModelInfo,
  codebooks: FindCodebooks,
): Registry {
  const toLayout = (profile: Profile): Layout => layoutOf(profile, model, codebooks);
  let layouts = store.list().map(toLayout);
  const get: Registry["get"] = (name) => layouts.find(({ profile }) => profile.name === name);
  return {
    all: () => layouts,
    get,
    existing(name) {
      const layout = get(name);
      if (!layout) throw new LookalikeError("not_found", `there is no profile [${name}]`);
      return layout;
    },
    naming: (names) =>
      layouts.find(({ profile }) => names.some((name) => namesIndex(profile, name))),
    layoutOf: toLayout,
    put(profile) {
      store.put(profile);
      layouts = store.list().map(toLayout);
    },
    remove(name) {
      store.remove(name);
      layouts = store.list().map(toLayout);
    },
  };
}
