import {
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { replace } from "tar";
import { expect, it } from "vitest";
import { backUp } from "../../sidecar/backups/backup.ts";
import { copyDatabase } from "../../sidecar/backups/copy-database.ts";
import { restore } from "../../sidecar/backups/restore.ts";
import { createUploads } from "../../sidecar/images/uploads.ts";
import { readOrMakeSealKey } from "../../sidecar/indexing/seal-key.ts";
import { createVersionings } from "../../sidecar/indexing/versioning.ts";
import { DATABASE_FILE, openDatabase } from "../../sidecar/store/database.ts";
import { createFactStore } from "../../sidecar/store/index-facts.ts";
import { createJobStore } from "../../sidecar/store/jobs.ts";
import { createProfileStore } from "../../sidecar/store/profiles.ts";
import { versionings } from "../../sidecar/store/schema.ts";
import { createVectorCache } from "../../sidecar/store/vector-cache.ts";
import { folderWith, temporaryFolder } from "../embedding/support.ts";

const PHOTO = "the bytes of a photo";

function using(dataDir, work) {
  const database = openDatabase(dataDir);
  try {
    return work(database);
  } finally {
    database.$client.close();
  }
}
const profilesIn = (dataDir) =>
  using(dataDir, (database) =>
    createProfileStore(database)
      .list()
      .map(({ name }) => name),
  );

/** Taken while the database is open, and in the middle of a transaction. */
async function backedUp() {
  const [dataDir, file] = [temporaryFolder(), join(temporaryFolder(), "state.tar")];
  const database = openDatabase(dataDir);
  createProfileStore(database).put({ name: "shoes" }, {});
  const job = { id: "j", type: "remove", profile: "shoes", options: {}, createdAt: new Date() };
  createJobStore(database).add({ ...job, state: "running" });
  const upload = (await createUploads(dataDir).add(Buffer.from(PHOTO))).slice(-64);
  const key = readOrMakeSealKey({ dataDir });
  database.$client.exec("begin; delete from profiles");
  await backUp(dataDir, file, false);
  database.$client.exec("rollback").close();
  return { dataDir, file, upload, key };
}

it("restores profiles, uploads and the seal key, and starts no job again", async () => {
  const { file, upload, key } = await backedUp();
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const dataDir = join(temporaryFolder(), "new");
  expect(await restore(dataDir, file, false)).toMatchObject({
    images: 1,
    cancelledJobs: ["remove"],
  });
  expect(profilesIn(dataDir)).toEqual(["shoes"]);
  expect(`${await createUploads(dataDir).read(upload)}`).toBe(PHOTO);
  expect(readOrMakeSealKey({ dataDir })).toBe(key);
  expect(using(dataDir, (database) => createJobStore(database).unfinished())).toEqual([]);
});

it("copies the schema and every value exactly, but not the cache", () => {
  const [dataDir, copyDir] = [temporaryFolder(), temporaryFolder()];
  const dump = ({ $client }) =>
    $client
      .prepare("select name, type, sql from sqlite_schema order by name")
      .all()
      .map(({ name, type, sql }) => ({
        sql,
        rows: type === "table" && $client.prepare(`select * from "${name}"`).safeIntegers().all(),
      }));
  const expected = using(dataDir, (database) => {
    database.$client.exec(`
      create table odd (position integer primary key autoincrement, value);
      insert into odd (value) values (9007199254740993), (2.0), ('2'), (x'00ff'), (null), ('last');
      delete from odd where value = 'last'`);
    const record = { vector: new Float32Array(4), colors: "", holders: "" };
    createVectorCache(database, 10).set(Buffer.from("key"), record);
    copyDatabase(join(dataDir, DATABASE_FILE), join(copyDir, DATABASE_FILE));
    expect(database.$client.prepare("delete from image_vectors").run().changes).toBe(1);
    return dump(database);
  });
  expect(using(copyDir, dump)).toEqual(expected);
});

it("replaces state only when asked and stopped, and keeps what it replaces", async () => {
  const { dataDir, file } = await backedUp();
  const running = openDatabase(dataDir);
  createProfileStore(running).put({ name: "since" }, {});
  await expect(restore(dataDir, file, true)).rejects.toThrow(/stop it first/);
  running.$client.close();
  await expect(restore(dataDir, file, false)).rejects.toThrow(/--force/);
  const { replaced } = await restore(dataDir, file, true);
  expect(profilesIn(dataDir)).toEqual(["shoes"]);
  expect(profilesIn(replaced)).toEqual(["shoes", "since"]);
});

it("restores over a database that is damaged", async () => {
  const dataDir = folderWith({ "lookalike.sqlite": "not a database".repeat(100) });
  await restore(dataDir, (await backedUp()).file, true);
  expect(profilesIn(dataDir)).toEqual(["shoes"]);
});

it.each([
  ["empty", () => ""],
  ["no archive", () => "hello ".repeat(500)],
  ["cut in the database", (text) => text.slice(0, 20_000)],
  ["cut before its images", (text) => text.slice(0, text.lastIndexOf("images/"))],
  ["changed in an image", (text) => text.replace(PHOTO, PHOTO.toUpperCase())],
  ["changed in the database", (text) => text.replaceAll("remove", "rewove")],
  ["changed in the seal key", (text, key) => text.replace(key, "0".repeat(64))],
  ["of a later format", (text) => text.replace('{"version":1,"release"', '{"version":2,"release"')],
])("changes nothing for a file that is %s", async (_, harm) => {
  const { dataDir, file, key } = await backedUp();
  const before = readdirSync(dataDir).filter((name) => !/-(wal|shm)$/.test(name));
  writeFileSync(file, harm(readFileSync(file, "latin1"), key), "latin1");
  await expect(restore(dataDir, file, true)).rejects.toThrow(/cannot be restored: \S/);
  expect(readdirSync(dataDir)).toEqual(before);
});

it("takes no other entry from an archive", async () => {
  const { file } = await backedUp();
  const cwd = folderWith({ "admin-token": "planted" });
  symlinkSync("admin-token", join(cwd, "seal-key"));
  await replace({ file, cwd }, ["admin-token", "seal-key"]);
  const dataDir = temporaryFolder();
  await restore(dataDir, file, false);
  expect(existsSync(join(dataDir, "admin-token"))).toBe(false);
  expect(readOrMakeSealKey({ dataDir })).toMatch(/^[0-9a-f]{64}$/);
});

it("neither overwrites a file nor backs up an empty folder", async () => {
  const { dataDir, file } = await backedUp();
  await expect(backUp(dataDir, file, false)).rejects.toThrow(/--force/);
  await expect(backUp(temporaryFolder(), file, true)).rejects.toThrow(/holds no database/);
});

it("keeps a seal key that it replaces, also where there is no database", async () => {
  const dataDir = temporaryFolder();
  const key = readOrMakeSealKey({ dataDir });
  const { replaced } = await restore(dataDir, (await backedUp()).file, false);
  expect(readOrMakeSealKey({ dataDir: replaced })).toBe(key);
});

it("makes no backup that could not be restored, and keeps the last good one", async () => {
  const { dataDir, file, upload } = await backedUp();
  writeFileSync(join(dataDir, "images", upload.slice(0, 2), upload), "damaged");
  await expect(backUp(dataDir, file, true)).rejects.toThrow(`${upload} is damaged`);
  expect(await restore(temporaryFolder(), file, false)).toMatchObject({ images: 1 });
});

it("saves the content of an image that is a link", async () => {
  const { dataDir, file, upload } = await backedUp();
  const path = join(dataDir, "images", upload.slice(0, 2), upload);
  rmSync(path);
  symlinkSync(join(folderWith({ photo: PHOTO }), "photo"), path);
  await backUp(dataDir, file, true);
  expect(await restore(temporaryFolder(), file, false)).toMatchObject({ images: 1 });
});

it("forgets an internal versioning, which may have become external since the backup", async () => {
  const { dataDir, file } = await backedUp();
  using(dataDir, (database) => {
    for (const versioning of versionings)
      createFactStore(database).update(versioning, { versioning, adopted: true });
  });
  await backUp(dataDir, file, true);
  await restore(dataDir, file, true);
  const facts = using(dataDir, createFactStore);
  expect(facts.get("internal")).toMatchObject({ versioning: null, adopted: true });
  const { safetyOf } = createVersionings(facts);
  const safety = (uuid) => safetyOf({ uuid, mapping: {}, gcDeletesMs: 60_000 });
  expect(safety("internal").refusal).toMatch(/seen no write/);
  expect(safety("external").method).toBe("same_version");
  expect(safety("external_gte").refusal).toMatch(/external_gte/);
});
