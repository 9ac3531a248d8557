import type { ModelInfo } from "../embedding/embedder.ts";
import { LookalikeError } from "../errors.ts";
import type { ProfileStore } from "../store/profiles.ts";
import { defaultPins, type Pins } from "./pins.ts";
import { namesIndex, type Profile } from "./profile.ts";
import { type FindCodebooks, type FindStyles, type Layout, layoutOf } from "./stored-shape.ts";

/** The stored profiles, in memory, because every request consults them. */
export interface Registry {
  all(): Layout[];
  get(name: string): Layout | undefined;
  /** Throws when there is none. */
  existing(name: string): Layout;
  /** The profile that lists one of an index's names. Of several, the first by name. */
  naming(names: string[]): Layout | undefined;
  layoutOf(profile: Profile, pins: Pins): Layout;
  /** With the models in their roles of this moment. Work that began before a switch writes as one after it. */
  current(layout: Layout): Layout;
  put(profile: Profile, pins?: Pins): void;
  remove(name: string): void;
  /** After the store has changed underneath. */
  reload(): void;
  onChange(listener: () => void): void;
  /** Called just before a profile goes. */
  onRemove(listener: (name: string) => void): void;
}

export function createRegistry(
  store: ProfileStore<Profile, Pins>,
  defaultModel: ModelInfo,
  codebooks: FindCodebooks,
  styles: FindStyles,
): Registry {
  const toLayout: Registry["layoutOf"] = (profile, pins) =>
    layoutOf(profile, pins, codebooks, styles);
  const load = (): Layout[] =>
    store
      .withPins()
      .map(({ definition, pins }) =>
        toLayout(definition, pins ?? defaultPins(definition, defaultModel)),
      );
  let layouts = load();
  const listeners: (() => void)[] = [];
  const leaving: ((name: string) => void)[] = [];
  function reload(): void {
    layouts = load();
    for (const listener of listeners) listener();
  }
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
    reload,
    current(layout) {
      const now = get(layout.profile.name);
      if (!now?.profile.images || !layout.profile.images) return layout;
      const { pins, space, standby } = now;
      return { profile: layout.profile, fields: layout.fields, pins, space, standby };
    },
    put(profile, pins = defaultPins(profile, defaultModel)) {
      store.put(profile, pins);
      reload();
    },
    remove(name) {
      for (const listener of leaving) listener(name);
      store.remove(name);
      reload();
    },
    onChange: (listener) => void listeners.push(listener),
    onRemove: (listener) => void leaving.push(listener),
  };
}
