import type { TableName } from "../store/shared-tables.ts";

type Callable = (...given: unknown[]) => unknown;

/**
 * For a function, or an object of functions, that keeps one shared table in memory. What is returned
 * stays the same, and is made afresh inside whenever a snapshot changes the table.
 */
export type Renewed = <Made extends object>(table: TableName, make: () => Made) => Made;

export interface Renewals {
  renewed: Renewed;
  /** Listeners are called in the order in which they were added. */
  onChange(table: TableName, listener: () => void): void;
  renew(tables: TableName[]): void;
}

export function createRenewals(): Renewals {
  const renewals: { table: TableName; again(): void }[] = [];
  return {
    onChange: (table, again) => void renewals.push({ table, again }),
    renewed<Made extends object>(table: TableName, make: () => Made): Made {
      let made = make();
      renewals.push({ table, again: () => (made = make()) });
      const calling =
        (find: () => unknown): Callable =>
        (...given) =>
          (find() as Callable)(...given);
      if (typeof made === "function") return calling(() => made) as Made;
      const methods = Object.keys(made).map((key) => [key, calling(() => made[key as keyof Made])]);
      return Object.fromEntries(methods);
    },
    renew(tables) {
      for (const { table, again } of renewals) if (tables.includes(table)) again();
    },
  };
}
