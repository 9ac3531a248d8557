import { and, desc, eq, getTableColumns, sql } from "drizzle-orm";
import type { Database } from "./database.ts";
import { colorModels } from "./schema.ts";

export type StoredColorModel = Omit<typeof colorModels.$inferSelect, "position">;

export interface ColorModelStore {
  /** Newest first, without their weights. */
  list(profile: string): Omit<StoredColorModel, "file">[];
  get(profile: string, id: string): StoredColorModel | undefined;
  active(profile: string): StoredColorModel | undefined;
  add(model: Omit<StoredColorModel, "active">): void;
  /** An id that the profile does not have leaves none active. */
  activate(profile: string, id: string): void;
  remove(profile: string, id: string): void;
}

export function createColorModelStore(database: Database): ColorModelStore {
  const { position, file, ...summary } = getTableColumns(colorModels);
  const of = (profile: string) => eq(colorModels.profile, profile);
  const named = (profile: string, id: string) => and(of(profile), eq(colorModels.id, id));
  const whole = () => database.select({ ...summary, file }).from(colorModels);
  return {
    list: (profile) =>
      database.select(summary).from(colorModels).where(of(profile)).orderBy(desc(position)).all(),
    get: (profile, id) => whole().where(named(profile, id)).get(),
    active: (profile) =>
      whole()
        .where(and(of(profile), eq(colorModels.active, true)))
        .get(),
    add: (model) => void database.insert(colorModels).values(model).run(),
    activate(profile, id) {
      const active = sql`${colorModels.id} = ${id}`;
      database.update(colorModels).set({ active }).where(of(profile)).run();
    },
    remove: (profile, id) => void database.delete(colorModels).where(named(profile, id)).run(),
  };
}
