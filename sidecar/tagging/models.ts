import { randomUUID } from "node:crypto";
import type { ColorModel } from "../color/model.ts";
import { type ColorFile, formatColorFile, modelFor, parseColorFile } from "../color/model-file.ts";
import type { Report } from "../color/training/learn.ts";
import { LookalikeError } from "../errors.ts";
import { eachModel, type Layout } from "../profiles/stored-shape.ts";
import type { ColorModelStore, StoredColorModel } from "../store/color-models.ts";

export const DEFAULT_ID = "default";

export interface ModelInUse {
  id: string;
  model: ColorModel;
}

/** Which color model each profile uses, and those that it could. */
export interface ColorModels {
  /** The default, unless a trained one is active for this embedding model. */
  inUse(layout: Layout): ModelInUse;
  defaultFor(layout: Layout): ColorModel;
  list: ColorModelStore["list"];
  get(profile: string, id: string): StoredColorModel;
  add(layout: Layout, model: ColorModel, report: Report): string;
  activate(layout: Layout, id: string): void;
  remove(layout: Layout, id: string): void;
  /** Drops what is held in memory, after the store has changed underneath. */
  reload(): void;
}

export function createColorModels(store: ColorModelStore, shipped: ColorFile): ColorModels {
  const inUseByProfile = new Map<string, ModelInUse>();
  const defaultFor = ({ space }: Layout): ColorModel => modelFor(shipped, space.id) as ColorModel;

  function inUse(layout: Layout): ModelInUse {
    const key = `${layout.profile.name} ${layout.space.id}`;
    const known = inUseByProfile.get(key);
    if (known) return known;
    const active = store.active(layout.profile.name, layout.space.id);
    const model = active && modelFor(parseColorFile(active.file), layout.space.id);
    const found = model ? { id: active.id, model } : { id: DEFAULT_ID, model: defaultFor(layout) };
    inUseByProfile.set(key, found);
    return found;
  }

  function get(profile: string, id: string): StoredColorModel {
    const stored = store.get(profile, id);
    if (stored) return stored;
    throw new LookalikeError(
      "not_found",
      `the profile [${profile}] has trained no color model [${id}]`,
    );
  }

  return {
    inUse,
    defaultFor,
    get,
    list: store.list,
    reload: () => inUseByProfile.clear(),
    add({ profile: { name: profile }, space }, model, report) {
      const id = randomUUID();
      const file = formatColorFile({ provenance: `train_color on [${profile}]`, models: [model] });
      store.add({ id, profile, space: space.id, file, report, createdAt: new Date() });
      return id;
    },
    activate({ profile, space }, id) {
      if (id !== DEFAULT_ID && get(profile.name, id).space !== space.id) {
        const reason = `the color model [${id}] reads the vectors of another embedding model: train a new one`;
        throw new LookalikeError("conflict", reason);
      }
      store.activate(profile.name, space.id, id);
      inUseByProfile.clear();
    },
    remove(layout, id) {
      const profile = layout.profile.name;
      const { active, space } = get(profile, id);
      if (active && eachModel(layout).some((each) => each.space.id === space)) {
        throw new LookalikeError(
          "conflict",
          `the color model [${id}] is active: activate another first`,
        );
      }
      store.remove(profile, id);
      inUseByProfile.clear();
    },
  };
}
