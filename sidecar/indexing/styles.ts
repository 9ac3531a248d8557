/** A product's style vectors follow from its main image, as its tag does from all of them. */
import { isDeepStrictEqual } from "node:util";
import type { Dialect } from "../cluster/engine.ts";
import { inDialect } from "../profiles/dialect.ts";
import {
  inOrder,
  type Layout,
  type Stored,
  type StoredSlots,
  type StoredStyles,
  stylesIn,
} from "../profiles/stored-shape.ts";
import { styleBanks } from "../store/schema.ts";

/** For `layout.space`, in each bank that is being written. */
export function stylesOf(layout: Layout, slots: StoredSlots, dialect?: Dialect): StoredStyles {
  const { styles, dims } = layout.space;
  const main =
    styles.length > 0 && inOrder(layout, slots).find(({ vector }) => vector?.length === dims);
  if (!main) return {};
  const look = { vector: main.vector as number[], colors: main.colors ?? undefined };
  return Object.fromEntries(
    styles.map(({ bank, stamp, kindOf, vectorOf }) => [
      bank,
      inDialect(dialect, { stamp, kind: kindOf(look), vector: vectorOf(look) }),
    ]),
  );
}

/** What to merge into a document whose slots become `slots`. `stored` is undefined when it could not be read. */
export function styleChanges(
  layout: Layout,
  slots: StoredSlots,
  stored: Stored | undefined,
  dialect?: Dialect,
): StoredStyles {
  const next = stylesOf(layout, slots, dialect);
  const held = (bank: (typeof styleBanks)[number]) => {
    const style = stylesIn(stored, layout.space)[bank] ?? undefined;
    // A copy from an index of the script dialect holds bytes that this one has no use for.
    return style && dialect === "knn" ? inDialect(dialect, style) : style;
  };
  const differs = (bank: (typeof styleBanks)[number]): boolean =>
    stored
      ? !isDeepStrictEqual(held(bank), next[bank])
      : layout.space.styles.some((written) => written.bank === bank);
  return Object.fromEntries(styleBanks.filter(differs).map((bank) => [bank, next[bank] ?? null]));
}
