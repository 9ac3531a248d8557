import { clusterError, isClientError } from "../cluster/client.ts";
import { LookalikeError } from "../errors.ts";
import type { Background } from "../indexing/background/background.ts";
import type { StoredDocument } from "../indexing/background/read-documents.ts";
import { retagging } from "../indexing/background/revisions.ts";
import { listOnce } from "../indexing/background/scans.ts";
import type { CoveredIndex } from "../profiles/coverage.ts";
import { inOrder, type Layout, type StoredSlot, slotsIn } from "../profiles/stored-shape.ts";
import type { CorrectionStore } from "../store/color-corrections.ts";
import { areCopies, digestsIn, showSameProduct } from "./corrected.ts";
import { requirePhotos, type Tags } from "./tags.ts";

const TIMEOUT_MS = 60_000;

export interface Address {
  id: string;
  /** An index or alias, where the id alone does not tell the product. */
  index?: string;
}

/** Both change the stored product before they resolve, or give the reasons why they could not. */
export interface Corrections {
  set(layout: Layout, address: Address, color: string | null): Promise<string[]>;
  withdraw(layout: Layout, address: Address): Promise<string[]>;
  list: CorrectionStore["list"];
}

/** One product in one index. During a rebuild it is in two. */
interface Copy {
  index: CoveredIndex;
  document: StoredDocument;
  slots: StoredSlot[];
}

export function createCorrections(
  background: Background,
  store: CorrectionStore,
  tags: Tags,
): Corrections {
  const { client, profiles, read, rewrite } = background;

  /** Found by a search, because the admin need not know its routing. */
  async function copiesIn(index: CoveredIndex, id: string, signal: AbortSignal): Promise<Copy[]> {
    await client.indices.refresh({ index: index.name }, { signal });
    const listed = await listOnce(client, index, { ids: { values: [id] } }, signal);
    const { layout } = index;
    return (await read(index, listed, { withSource: true, signal })).map((document) => ({
      index,
      document,
      slots: inOrder(layout, slotsIn(document.stored, layout.space)),
    }));
  }

  /** Why the copy still has its old tag, if it does. */
  async function retag({ index, document }: Copy, signal: AbortSignal): Promise<string[]> {
    const later = (reason: string): string[] => [
      `the tag in [${index.name}] changes at the product's next write: ${reason}`,
    ];
    try {
      const [outcome] = await rewrite(index, [document], retagging(background, index), signal);
      await client.indices.refresh({ index: index.name }, { signal });
      const missed = outcome?.result === "contended" || outcome?.result === "refused";
      return missed ? later(outcome.reason ?? "the application kept writing it") : [];
    } catch (error) {
      if (error instanceof LookalikeError) return later(error.message);
      throw error;
    }
  }

  /** `change` hears of what the address names. Other copies are re-tagged too: they may be the same product. */
  async function edit(
    layout: Layout,
    address: Address,
    change: (copies: Copy[], indices: string[]) => void,
  ): Promise<string[]> {
    requirePhotos(layout);
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    try {
      const indices = await profiles.indicesOf(layout);
      const copies = (
        await Promise.all(indices.map((index) => copiesIn(index, address.id, signal)))
      ).flat();
      const named = indices.filter(({ names }) => !address.index || names.includes(address.index));
      change(
        copies.filter(({ index }) => named.includes(index)),
        named.map(({ name }) => name),
      );
      return (await Promise.all(copies.map((copy) => retag(copy, signal)))).flat();
    } catch (error) {
      throw isClientError(error) ? clusterError(`re-tag [${address.id}]`, error) : error;
    }
  }

  function remember(
    { profile }: Layout,
    { id, index: where }: Address,
    color: string | null,
    copies: Copy[],
  ): void {
    const enriched = copies
      .filter(({ document }) => document.stored?.state)
      .map(({ index, slots }) => ({ index: index.name, photos: digestsIn(slots) }));
    // A copy whose photos are unfinished takes the correction once they show that it is the same.
    const finished = enriched.filter(({ photos }) => photos.length > 0);
    const [first, ...others] = finished.length > 0 ? finished : enriched;
    if (!first) {
      throw new LookalikeError(
        "not_found",
        `no product in [${where ?? profile.indices}] has the id [${id}] and an image`,
      );
    }
    if (others.some(({ photos }) => !showSameProduct(photos, first.photos))) {
      const reason = `different products have the id [${id}], in [${enriched.map(({ index }) => index)}]: name one [index]`;
      throw new LookalikeError("conflict", reason);
    }
    const createdAt = new Date();
    for (const copy of [first, ...others])
      store.put({ ...copy, profile: profile.name, id, color, createdAt });
  }

  function forget(
    { profile }: Layout,
    { id, index: where }: Address,
    copies: Copy[],
    indices: string[],
  ): void {
    const all = store.withId(profile.name, id);
    // Also by name, because the product or its index may have been deleted since.
    const named = all.filter(({ index }) => !where || index === where || indices.includes(index));
    const meant = [
      ...named,
      ...copies.flatMap(({ index, slots }) => tags.correctionsOf(index, id, slots)),
    ];
    if (meant.length === 0)
      throw new LookalikeError("not_found", `the color of [${id}] has not been corrected`);
    for (const correction of all) {
      if (meant.some((each) => areCopies(each, correction))) store.remove(correction);
    }
  }

  return {
    list: store.list,
    set: (layout, address, color) =>
      edit(layout, address, (copies) => remember(layout, address, color, copies)),
    withdraw: (layout, address) =>
      edit(layout, address, (...named) => forget(layout, address, ...named)),
  };
}
