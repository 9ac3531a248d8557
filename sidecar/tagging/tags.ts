import type { Logger } from "pino";
import { guessColor, type Photo } from "../color/model.ts";
import { LookalikeError } from "../errors.ts";
import type { Tagger } from "../indexing/added-field.ts";
import type { CoveredIndex } from "../profiles/coverage.ts";
import type { Registry } from "../profiles/registry.ts";
import type { Layout, StoredSlot } from "../profiles/stored-shape.ts";
import type { Correction, CorrectionStore } from "../store/color-corrections.ts";
import type { ColorModels } from "./models.ts";

const FORMER_PHOTOS = 8;

export interface Tags {
  thresholdOf(layout: Layout): number;
  /** The name is null below the threshold. */
  judge(layout: Layout, photos: Photo[]): { name: string | null; confidence: number };
  /** Those that are about this product, newest first. The first one counts. */
  correctionsOf(index: CoveredIndex, id: string, slots: StoredSlot[]): Correction[];
  tagger: Tagger;
}

export const digestsIn = (slots: StoredSlot[]): string[] =>
  slots.flatMap(({ digest }) => digest ?? []);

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
  const thresholdOf: Tags["thresholdOf"] = (layout) =>
    (registry.get(layout.profile.name) ?? layout).profile.color_threshold ??
    models.inUse(layout).model.threshold;

  const judge: Tags["judge"] = (layout, photos) => {
    const { name, confidence } = guessColor(models.inUse(layout).model, photos);
    return { name: confidence >= thresholdOf(layout) ? name : null, confidence };
  };

  // An id alone is not enough: a profile's indices may use the same ids for different products.
  const correctionsOf: Tags["correctionsOf"] = ({ name, layout }, id, slots) =>
    corrections
      .withId(layout.profile.name, id)
      .filter(
        ({ index, photos }) =>
          index === name || digestsIn(slots).some((digest) => photos.includes(digest)),
      );

  /** Keeps up with a product that gets new photos, and later moves to a rebuilt index, or the reverse. */
  function follow(correction: Correction, index: string, digests: string[]): void {
    if (index === correction.index && digests.every((digest) => correction.photos.includes(digest)))
      return;
    const photos = [...new Set([...digests, ...correction.photos])].slice(
      0,
      digests.length + FORMER_PHOTOS,
    );
    try {
      corrections.replace(correction, { ...correction, index, photos });
    } catch (error) {
      log.warn({ err: error }, `the color correction of [${correction.id}] could not be updated`);
    }
  }

  const tagger: Tagger = (index, id) => (slots) => {
    const { layout } = index;
    if (layout.profile.vector) return undefined;
    const [correction] = id === undefined ? [] : correctionsOf(index, id, slots);
    if (correction) {
      follow(correction, index.name, digestsIn(slots));
      return correction.color ?? undefined;
    }
    const photos = photosIn(layout, slots);
    return photos.length > 0 ? (judge(layout, photos).name ?? undefined) : undefined;
  };

  return { thresholdOf, judge, correctionsOf, tagger };
}

export function requirePhotos({ profile }: Layout): void {
  if (!profile.vector) return;
  const reason = `the profile [${profile.name}] brings its own vectors, and color tags need images`;
  throw new LookalikeError("invalid_request", reason);
}
