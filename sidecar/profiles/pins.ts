/** A profile's embedding models. Each is resolved once, so that no later change to a name can move it. */
import type { ModelInfo } from "../embedding/embedder.ts";
import { presets } from "../embedding/sources/presets.ts";
import { LookalikeError } from "../errors.ts";
import type { Comparison } from "../models/comparison.ts";
import type { Profile } from "./profile.ts";
import { eachModel, type Layout } from "./stored-shape.ts";

export interface Pin {
  /** As it was given. The default model has none. */
  name?: string;
  model: ModelInfo;
  /** Searches have used it. */
  served?: boolean;
  /** Products held its vectors from an earlier time, and their images may have changed since. */
  unchecked?: boolean;
}

export interface Pins {
  version: 1;
  /** Absent when the shop's own vectors are of no known model. */
  active?: Pin;
  standby?: Pin;
  /** The last step was a switch, which a roll-back undoes. */
  switched?: boolean;
  comparison?: Comparison;
}

export const pinned = (active: Pin | undefined): Pins => ({ version: 1, active });

export const defaultPins = ({ vector }: Profile, model: ModelInfo): Pins =>
  pinned(vector ? undefined : { model });

export const answersTo = (pin: Pin | undefined, name: string): boolean =>
  pin !== undefined &&
  [pin.model.id, pin.model.name, pin.name].some(
    (each) => each === (presets.get(name) ?? name) || each === name,
  );

const pinOf = ({ pins, onStandby }: Layout): Pin | undefined =>
  onStandby ? pins.standby : pins.active;

/** The profile as seen through its active model, or through the one named. */
export function onModel(layout: Layout, name: string | undefined): Layout {
  if (name === undefined) return layout;
  const found = eachModel(layout).find((each) => answersTo(pinOf(each), name));
  if (found) return found;
  const known = eachModel(layout).flatMap(({ space: { model } }) =>
    model ? `${model.name} (${model.id})` : [],
  );
  const reason = `the profile [${layout.profile.name}] has no model [${name.slice(0, 200)}]: it has ${known.join(" and ") || "none"}`;
  throw new LookalikeError("invalid_model", reason);
}
