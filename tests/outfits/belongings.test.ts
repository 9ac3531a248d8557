import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { deleteBelongings } from "../../sidecar/store/belongings.ts";
import { openDatabase } from "../../sidecar/store/database.ts";

test("a deleted profile leaves only its history, in any table that names a profile", () => {
  const folder = mkdtempSync(join(tmpdir(), "belongings-"));
  const database = openDatabase(folder);
  const sqlite = database.$client;
  onTestFinished(() => {
    sqlite.close();
    rmSync(folder, { recursive: true });
  });
  const column = (query) => sqlite.prepare(query).pluck().all();
  const columnsOf = (table) =>
    column(
      `select name from pragma_table_info('${table}') where "notnull" or name = 'profile'`,
    ).filter((name) => name !== "position");
  const tables = column("select name from sqlite_master where type = 'table' order by name").filter(
    (table) => columnsOf(table).includes("profile"),
  );
  for (const table of tables) {
    const names = columnsOf(table);
    const insert = sqlite.prepare(
      `insert into ${table} ("${names.join('", "')}") values (${names.map(() => "?")})`,
    );
    for (const profile of ["gone", "kept"]) insert.run(names.map(() => profile));
  }

  deleteBelongings(database, "gone");
  const holding = (profile) =>
    tables.filter((table) => column(`select profile from ${table}`).includes(profile));
  expect(holding("gone")).toEqual(["changes", "jobs"]);
  expect(holding("kept")).toEqual(tables);
});
