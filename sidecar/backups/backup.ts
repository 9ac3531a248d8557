import { existsSync } from "node:fs";
import { copyFile, mkdtemp, open, readdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import { create, replace } from "tar";
import { checksumOf } from "../embedding/checksum.ts";
import { messageOf } from "../errors.ts";
import { SEAL_KEY_FILE } from "../indexing/seal-key.ts";
import { DATABASE_FILE } from "../store/database.ts";
import { version as release } from "../version.ts";
import { copyDatabase } from "./copy-database.ts";
import { checkUploads, MANIFEST, type Manifest, refusal, UPLOAD } from "./format.ts";

async function checkedUploads(dataDir: string): Promise<string[]> {
  const folder = join(dataDir, "images");
  const found = existsSync(folder) ? await readdir(folder, { recursive: true }) : [];
  const uploads = found
    .map((path) => `images/${path.replaceAll(sep, "/")}`)
    .filter((path) => UPLOAD.test(path));
  try {
    checkUploads(dataDir, uploads);
    return uploads;
  } catch (cause) {
    const advice = "import that image again, or delete its file";
    throw refusal(`${dataDir} cannot be backed up: ${messageOf(cause)}: ${advice}`, cause);
  }
}

/** The file appears whole or not at all. */
export async function backUp(dataDir: string, file: string, overwrite: boolean): Promise<Manifest> {
  if (!existsSync(join(dataDir, DATABASE_FILE)))
    throw refusal(
      `${dataDir} (LOOKALIKE_DATA_DIR) holds no database. Back up where the primary runs`,
    );
  if (existsSync(file) && !overwrite) throw refusal(`${file} exists: overwrite it with --force`);
  const staging = await mkdtemp(join(dirname(file), ".lookalike-backup-"));
  try {
    const created_at = new Date().toISOString();
    const profiles = copyDatabase(join(dataDir, DATABASE_FILE), join(staging, DATABASE_FILE));
    // After the database, and never changed or deleted, so none that it knows of is missed.
    const uploads = await checkedUploads(dataDir);
    if (existsSync(join(dataDir, SEAL_KEY_FILE)))
      await copyFile(join(dataDir, SEAL_KEY_FILE), join(staging, SEAL_KEY_FILE));
    const digests: Manifest["digests"] = {};
    for (const name of await readdir(staging))
      digests[name] = await checksumOf(join(staging, name));
    const contents: Manifest = {
      version: 1,
      release,
      created_at,
      profiles,
      images: uploads.length,
      digests,
    };
    await writeFile(join(staging, MANIFEST), JSON.stringify(contents));

    const entries = await readdir(staging);
    const options = { file: join(staging, "archive"), portable: true, strict: true, follow: true };
    await create({ ...options, cwd: staging }, entries);
    if (uploads.length > 0) replace({ ...options, cwd: dataDir, sync: true }, uploads);
    const archive = await open(options.file, "r+");
    await Promise.all([archive.chmod(0o600), archive.sync()]).finally(() => archive.close());
    await rename(options.file, file);
    return contents;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
