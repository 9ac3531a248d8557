/**
 * Which correction is about which product. An id alone is not enough, because a profile's indices
 * may use the same ids for different products; nor is an index, because rebuilds replace it.
 */
import type { Logger } from "pino";
import type { CoveredIndex } from "../profiles/coverage.ts";
import type { StoredSlot } from "../profiles/stored-shape.ts";
import type { Correction, CorrectionStore } from "../store/color-corrections.ts";

/** Nightly rebuilds would otherwise leave a row a night. */
const INDICES_A_CORRECTION = 4;

export const digestsIn = (slots: StoredSlot[]): string[] =>
  slots.flatMap(({ digest }) => digest ?? []);

/** Each has the other's main photo. A size chart that both show proves nothing. */
export const showSameProduct = (a: string[], b: string[]): boolean =>
  a.includes(b[0] as string) && b.includes(a[0] as string);

/** Copies of one correction share its time. */
export const areCopies = (a: Correction, b: Correction): boolean => +a.createdAt === +b.createdAt;

export interface Corrected {
  /** The index's own first, then the newest. The first one counts. */
  about(index: CoveredIndex, id: string, slots: StoredSlot[]): Correction[];
  /** The one that counts. It takes note of the product's index and photos, for when either changes next. */
  follow(index: CoveredIndex, id: string, slots: StoredSlot[]): Correction | undefined;
}

export function createCorrected(store: CorrectionStore, log: Logger): Corrected {
  const about: Corrected["about"] = ({ name, layout }, id, slots) => {
    const all = store.withId(layout.profile.name, id);
    const others = all.filter(
      ({ index, photos }) => index !== name && showSameProduct(photos, digestsIn(slots)),
    );
    return [...all.filter(({ index }) => index === name), ...others];
  };

  const follow: Corrected["follow"] = (index, id, slots) => {
    const [correction] = about(index, id, slots);
    const photos = digestsIn(slots);
    const isKnown = correction?.index === index.name && `${correction.photos}` === `${photos}`;
    if (!correction || isKnown || photos.length === 0) return correction;
    try {
      store.put({ ...correction, index: index.name, photos });
      const copies = store
        .withId(correction.profile, id)
        .filter((each) => areCopies(each, correction));
      for (const old of copies.slice(INDICES_A_CORRECTION))
        if (old.index !== index.name) store.remove(old);
    } catch (error) {
      // A full disk must not cost a write.
      log.warn({ err: error }, `the color correction of [${id}] could not be updated`);
    }
    return correction;
  };

  return { about, follow };
}
