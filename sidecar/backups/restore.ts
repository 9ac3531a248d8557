import { existsSync, renameSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { extract } from "tar";
import { ZodError } from "zod";
import { checksumOf } from "../embedding/checksum.ts";
import { invalidRequest, messageOf } from "../errors.ts";
import { SEAL_KEY_FILE } from "../indexing/seal-key.ts";
import { DATABASE_FILE, openDatabase } from "../store/database.ts";
import { forgetInternalVersioning } from "../store/index-facts.ts";
import { createJobStore } from "../store/jobs.ts";
import { createPublicationStore } from "../store/publications.ts";
import { checkUploads, MANIFEST, type Manifest, manifest, refusal, UPLOAD } from "./format.ts";

export interface Restored extends Manifest {
  cancelledJobs: string[];
  /** The folder that holds the state that was there before. */
  replaced?: string;
}

/** A sidecar holds a shared lock for as long as it runs. */
function refuseIfRunning(dataDir: string): void {
  const database = new Sqlite(join(dataDir, DATABASE_FILE), { timeout: 0 });
  try {
    database.exec("pragma locking_mode = exclusive; begin exclusive; rollback");
  } catch (error) {
    // Any other failure is a damaged database, which is what a restore is for.
    if (error instanceof Sqlite.SqliteError && error.code.startsWith("SQLITE_BUSY"))
      throw refusal(`a sidecar is using ${dataDir}: stop it first`);
  } finally {
    database.close();
  }
}

/** Takes only the files that a backup has, so no entry can lead elsewhere. */
async function unpack(
  file: string,
  cwd: string,
): Promise<{ contents: Manifest; uploads: string[] }> {
  const uploads: string[] = [];
  extract({
    sync: true,
    file,
    cwd,
    strict: true,
    preserveOwner: false,
    filter(path, entry) {
      if (!("type" in entry) || entry.type !== "File") return false;
      if (UPLOAD.test(path)) uploads.push(path);
      return UPLOAD.test(path) || [MANIFEST, DATABASE_FILE, SEAL_KEY_FILE].includes(path);
    },
  });
  for (const name of [MANIFEST, DATABASE_FILE])
    if (!existsSync(join(cwd, name))) throw new Error(`it holds no ${name}`);
  const contents = manifest.parse(JSON.parse(await readFile(join(cwd, MANIFEST), "utf8")));
  if (uploads.length !== contents.images)
    throw new Error(`it holds ${uploads.length} of its ${contents.images} images`);
  for (const name of [DATABASE_FILE, SEAL_KEY_FILE]) {
    const found = existsSync(join(cwd, name)) ? await checksumOf(join(cwd, name)) : undefined;
    if (found !== contents.digests[name]) throw new Error(`its ${name} is damaged or missing`);
  }
  checkUploads(cwd, uploads);
  return { contents, uploads };
}

/** Returns the types of the jobs that were unfinished. */
function prepare(folder: string): string[] {
  const database = openDatabase(folder);
  try {
    if (database.$client.pragma("integrity_check", { simple: true }) !== "ok")
      throw new Error("its database is damaged");
    createPublicationStore(database).markRestored();
    forgetInternalVersioning(database);
    // They may have ended long ago, and a `remove` must not start again by itself.
    const jobs = createJobStore(database);
    return jobs.unfinished().map(({ id, type }) => {
      jobs.update(id, { state: "cancelled", secondsLeft: null, finishedAt: new Date() });
      return type;
    });
  } finally {
    database.$client.close();
  }
}

async function setAside(dataDir: string): Promise<string> {
  const folder = await mkdtemp(join(dataDir, "replaced-"));
  for (const name of [DATABASE_FILE, `${DATABASE_FILE}-wal`, `${DATABASE_FILE}-shm`, SEAL_KEY_FILE])
    if (existsSync(join(dataDir, name))) await rename(join(dataDir, name), join(folder, name));
  return folder;
}

/** Touches nothing until the whole backup has been checked. Images that are there already stay. */
export async function restore(dataDir: string, file: string, force: boolean): Promise<Restored> {
  const holds = (name: string): boolean => existsSync(join(dataDir, name));
  if (holds(DATABASE_FILE)) refuseIfRunning(dataDir);
  if (holds(DATABASE_FILE) && !force)
    throw refusal(`${dataDir} holds a sidecar's state. With --force it is set aside and replaced`);
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const staging = await mkdtemp(join(dataDir, "restoring-"));
  try {
    const { contents, uploads, cancelledJobs } = await unpack(file, staging)
      .then((unpacked) => ({ ...unpacked, cancelledJobs: prepare(staging) }))
      .catch((cause) => {
        const reason = messageOf(cause instanceof ZodError ? invalidRequest(cause) : cause);
        throw refusal(`${file} cannot be restored: ${reason}`, cause);
      });
    // One may have started meanwhile.
    if (holds(DATABASE_FILE)) refuseIfRunning(dataDir);
    // A log that has lost its database would be played into this one, and a lone key be lost.
    const replaced = [DATABASE_FILE, `${DATABASE_FILE}-wal`, SEAL_KEY_FILE].some(holds)
      ? await setAside(dataDir)
      : undefined;
    for (const folder of new Set(uploads.map(dirname)))
      await mkdir(join(dataDir, folder), { recursive: true });
    for (const path of [...uploads, SEAL_KEY_FILE, DATABASE_FILE])
      if (existsSync(join(staging, path))) renameSync(join(staging, path), join(dataDir, path));
    return { ...contents, cancelledJobs, replaced };
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
