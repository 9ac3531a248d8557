import type { Logger } from "pino";
import type { Photo } from "../color/model.ts";
import { createColorGuesser } from "../color/remembered.ts";
import { LookalikeError } from "../errors.ts";
import type { Tagger } from "../indexing/added-field.ts";
import type { Registry } from "../profiles/registry.ts";
import type { Layout, StoredSlot } from "../profiles/stored-shape.ts";
import type { CorrectionStore } from "../store/color-corrections.ts";
import { type Corrected, createCorrected } from "./corrected.ts";
import type { ColorModels } from "./models.ts";

export interface Tags {
  thresholdOf(layout: Layout): number;
  /** The name is null below the threshold. */
  judge(layout: Layout, photos: Photo[]): { name: string | null; confidence: number };
  correctionsOf: Corrected["about"];
  tagger: Tagger;
}

export const photosIn = ({ space }: Layout, slots: StoredSlot[]): Photo[] =>
  slots.flatMap(({ colors, vector }) =>
    colors && vector?.length === space.dims ? [{ colors, vector }] : [],
  );

export function createTags(
  registry: Registry,
  models: ColorModels,
  corrections: CorrectionStore,
  log: Logger,
): Tags {
  const corrected = createCorrected(corrections, log);
  const guessColor = createColorGuesser();

  const thresholdOf: Tags["thresholdOf"] = (layout) =>
    (registry.get(layout.profile.name) ?? layout).profile.color_threshold ??
    models.inUse(layout).model.threshold;

  const judge: Tags["judge"] = (layout, photos) => {
    const { name, confidence } = guessColor(models.inUse(layout).model, photos);
    return { name: confidence >= thresholdOf(layout) ? name : null, confidence };
  };

  const tagger: Tagger = (index, id) => (slots) => {
    const { layout } = index;
    if (layout.profile.vector) return undefined;
    const correction = id === undefined ? undefined : corrected.follow(index, id, slots);
    if (correction) return correction.color ?? undefined;
    const photos = photosIn(layout, slots);
    return photos.length > 0 ? (judge(layout, photos).name ?? undefined) : undefined;
  };

  return { thresholdOf, judge, correctionsOf: corrected.about, tagger };
}

export function requirePhotos({ profile }: Layout): void {
  if (!profile.vector) return;
  const reason = `the profile [${profile.name}] brings its own vectors, and color tags need images`;
  throw new LookalikeError("invalid_request", reason);
}
