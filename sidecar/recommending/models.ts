/** The outfit and brand models that each profile has trained, and which of them are in use. */
import { randomInt, randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { type BrandModel, parseBrandFile } from "../brands/model-file.ts";
import { LookalikeError } from "../errors.ts";
import { guessCategory, kindCode, type OutfitModel } from "../outfits/model.ts";
import { parseOutfitModel } from "../outfits/model-file.ts";
import type { Look } from "../outfits/product.ts";
import { styleVector } from "../outfits/style.ts";
import { eachModel, type FindStyles, type Layout } from "../profiles/stored-shape.ts";
import { styleBanks } from "../store/schema.ts";
import type { ModelKind, TrainedModel, TrainedModelStore } from "../store/trained-models.ts";
import { roundedVector } from "../tokens/vectors.ts";

/** A brand model reads text alone, so it outlives a change of embedding model. */
const spaceOf = (kind: ModelKind, { space }: Layout): string => (kind === "brands" ? "" : space.id);

export interface TrainedModels {
  list: TrainedModelStore["list"];
  /** Throws when there is none. */
  get(layout: Layout, kind: ModelKind, id: string): TrainedModel;
  /** For the layout's own embedding model. */
  active(layout: Layout, kind: ModelKind): TrainedModel | undefined;
  /** Throws with what to do next when none is active. */
  serving(layout: Layout, kind: ModelKind): TrainedModel;
  /** The one that was active before the present one. */
  previous(layout: Layout, kind: ModelKind): TrainedModel;
  outfitModel(model: TrainedModel): OutfitModel;
  brandModel(model: TrainedModel): BrandModel;
  add(layout: Layout, kind: ModelKind, trained: { file: Buffer; report: object }): string;
  /** From now on, writes store its vectors beside the active model's. */
  startWriting(model: TrainedModel): void;
  activate(model: TrainedModel): void;
  remove(layout: Layout, kind: ModelKind, id: string): void;
  written: FindStyles;
  /** Drops what is held in memory, after the store has changed underneath. */
  reload(): void;
}

export function createTrainedModels(store: TrainedModelStore): TrainedModels {
  /** Every write and search consults them. */
  const lists = new LRUCache<string, TrainedModel[]>({ max: 1_000 });
  const parsed = new LRUCache<string, object>({ max: 64 });

  const list: TrainedModels["list"] = (profile, kind) => {
    const key = `${kind} ${profile}`;
    if (!lists.has(key)) lists.set(key, store.list(profile, kind));
    return lists.get(key) as TrainedModel[];
  };
  const usable = (layout: Layout, kind: ModelKind): TrainedModel[] =>
    list(layout.profile.name, kind).filter(({ space }) => space === spaceOf(kind, layout));
  const active: TrainedModels["active"] = (layout, kind) =>
    usable(layout, kind).find((each) => each.active);

  function changing(change: () => void): void {
    change();
    lists.clear();
  }

  function load<Model extends object>({ id }: TrainedModel, parse: (file: Buffer) => Model): Model {
    if (!parsed.has(id)) {
      const file = store.fileOf(id);
      if (!file) throw new LookalikeError("not_found", `the model [${id}] has just been deleted`);
      parsed.set(id, parse(file));
    }
    return parsed.get(id) as Model;
  }
  const outfitModel: TrainedModels["outfitModel"] = (model) =>
    load(model, (file) => parseOutfitModel(file.toString()));

  const get: TrainedModels["get"] = ({ profile: { name } }, kind, id) => {
    const model = list(name, kind).find((each) => each.id === id);
    if (model) return model;
    throw new LookalikeError("not_found", `the profile [${name}] has no model of ${kind} [${id}]`);
  };

  function nextStep(layout: Layout, kind: ModelKind): string {
    const { name } = layout.profile;
    const [newest] = usable(layout, kind);
    if (newest) {
      const path = `/_lookalike/profiles/${name}/${kind}/models/${newest.id}/activate`;
      return `has trained a model of ${kind} that is not active yet: let its job finish, or POST ${path}`;
    }
    const onStandby = kind === "outfits" && layout.onStandby;
    const job = `the job train_${kind}${onStandby ? ` with "model": "${layout.space.id}"` : ""} (POST /_lookalike/jobs)`;
    return list(name, kind).length > 0
      ? `has learnt its outfits with another embedding model: run ${job} again`
      : `has not learnt its ${kind}: run ${job}`;
  }

  return {
    list,
    get,
    active,
    outfitModel,
    reload: () => lists.clear(),
    brandModel: (model) => load(model, parseBrandFile),
    serving(layout, kind) {
      const model = active(layout, kind);
      if (model) return model;
      const reason = `the profile [${layout.profile.name}] ${nextStep(layout, kind)}`;
      throw new LookalikeError("not_trained", reason);
    },
    previous(layout, kind) {
      const [model] = usable(layout, kind)
        .filter((each) => each.activatedAt && !each.active)
        .sort((a, b) => Number(b.activatedAt) - Number(a.activatedAt));
      if (model) return model;
      const reason = `the profile [${layout.profile.name}] has no earlier model of ${kind} to roll back to`;
      throw new LookalikeError("conflict", reason);
    },
    add(layout, kind, trained) {
      const [id, profile, space] = [randomUUID(), layout.profile.name, spaceOf(kind, layout)];
      changing(() => store.add({ id, kind, profile, space, ...trained, createdAt: new Date() }));
      return id;
    },
    startWriting(model) {
      const peers = list(model.profile, "outfits").filter(({ space }) => space === model.space);
      if (peers.some(({ id, bank }) => id === model.id && bank)) return;
      const taken = peers.find((each) => each.active)?.bank;
      const [bank = "a"] = styleBanks.filter((each) => each !== taken);
      // Always a new one: what the model wrote in an earlier turn has not followed the images since.
      changing(() => store.giveBank(model, bank, randomInt(2 ** 48 - 1)));
    },
    activate: (model) => changing(() => store.activate(model)),
    remove(layout, kind, id) {
      if (eachModel(layout).some((each) => active(each, kind)?.id === id))
        throw new LookalikeError("conflict", `the model [${id}] is active: activate another first`);
      changing(() => store.remove(get(layout, kind, id).id));
      parsed.delete(id);
    },
    written: (profile, space) =>
      list(profile, "outfits").flatMap((model) => {
        const { bank, stamp } = model;
        if (model.space !== space || !bank || stamp === null) return [];
        return {
          bank,
          stamp,
          kindOf: (look: Look) => {
            const own = outfitModel(model);
            return kindCode(own, stamp, guessCategory(own, look)?.name);
          },
          // Adding 0 turns -0 into the 0 that is read back, or a rewrite would never settle.
          vectorOf: (look) =>
            roundedVector(styleVector(outfitModel(model), look)).map((value) => value + 0),
        };
      }),
  };
}
