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
