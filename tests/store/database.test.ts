import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { openDatabase } from "../../sidecar/store/database.ts";
import { temporaryFolder } from "../embedding/support.ts";

it("makes files that only their owner can read", () => {
  const folder = temporaryFolder();
  const database = openDatabase(folder);
  const modes = readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777);
  database.$client.close();
  expect(modes).toEqual([0o600, 0o600, 0o600]);
});

it("refuses a database that a later release has migrated", () => {
  const folder = temporaryFolder();
  const { $client } = openDatabase(folder);
  $client.exec("insert into __drizzle_migrations (hash, created_at) values ('later', 9e15)");
  $client.close();
  expect(() => openDatabase(folder)).toThrow("later release");
});
