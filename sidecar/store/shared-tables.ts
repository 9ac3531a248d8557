/** The part of the database that followers need, as SQLite holds it. */
import type { Database } from "./database.ts";

/** Which rows of each table. What only an admin can put to use stays with the primary. */
const SHARED = {
  profiles: "true",
  plans: "true",
  codebooks: "state != 'stored'",
  index_facts: "versioning is not null",
  color_models: "active",
  color_corrections: "true",
  trained_models: "active or bank is not null",
  placeholders: "true",
};

export type TableName = keyof typeof SHARED;
export const TABLE_NAMES = Object.keys(SHARED) as TableName[];
export type Row = Record<string, string | number | Buffer | null>;

/** The repair's marks move all the time, and only the primary repairs. */
const NOT_SHARED: Partial<Record<TableName, string[]>> = { index_facts: ["swept", "adopted"] };

function columnsOf({ $client }: Database, table: TableName): string[] {
  const all = $client.pragma(`table_info(${table})`) as { name: string }[];
  return all.map(({ name }) => name).filter((name) => !NOT_SHARED[table]?.includes(name));
}

const listed = (columns: string[]): string => columns.map((name) => `"${name}"`).join();

export const readTable = (database: Database, table: TableName): Row[] =>
  database.$client
    .prepare<[], Row>(
      `select ${listed(columnsOf(database, table))} from ${table} where ${SHARED[table]} order by rowid`,
    )
    .all();

export function replaceTable(database: Database, table: TableName, rows: Row[]): void {
  const columns = columnsOf(database, table);
  const insert = database.$client.prepare(
    `insert into ${table} (${listed(columns)}) values (${columns.map(() => "?")})`,
  );
  database.$client.exec(`delete from ${table}`);
  for (const row of rows) {
    if (`${Object.keys(row)}` !== `${columns}`)
      throw new Error(`[${table}] has other columns, so the primary runs another release`);
    insert.run(Object.values(row));
  }
}

/** By triggers of this connection, so that no store can forget to tell. */
export function watchTables({ $client }: Database, onChange: (table: TableName) => void): void {
  $client.function("table_changed", (table) => void onChange(table as TableName));
  for (const table of TABLE_NAMES) {
    for (const event of ["insert", "update", "delete"]) {
      $client.exec(
        `create temp trigger ${table}_${event} after ${event} on main.${table} begin select table_changed('${table}'); end`,
      );
    }
  }
}
