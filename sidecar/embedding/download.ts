import { randomUUID } from "node:crypto";
import { createWriteStream, existsSync } from "node:fs";
import { mkdir, readdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Dispatcher, EnvHttpProxyAgent, fetch } from "undici";
import { messageOf } from "../errors.ts";
import { sha256OfFile } from "./checksum.ts";

export interface PinnedFile {
  name: string;
  bytes: number;
  sha256: string;
}

export interface Release {
  repository: string;
  revision: string;
  files: PinnedFile[];
}

export interface DownloadOptions {
  endpoint: string;
  cacheDir: string;
  signal: AbortSignal;
  /** The longest silence from the hub. */
  stallMs: number;
  onProgress?: (done: number, total: number) => void;
}

const PARTIAL = ".partial";
const ABANDONED_AFTER_MS = 3_600_000;

/** Gives the folder that holds the release, after fetching each file that is missing or damaged. */
export async function downloadRelease(release: Release, options: DownloadOptions): Promise<string> {
  const { endpoint, cacheDir, signal, stallMs, onProgress } = options;
  const { repository, revision } = release;
  const folder = join(cacheDir, "models", repository, revision);
  const missing: PinnedFile[] = [];
  for (const file of release.files) {
    const path = join(folder, file.name);
    if (!existsSync(path) || (await sha256OfFile(path)) !== file.sha256) missing.push(file);
  }
  if (missing.length === 0) return folder;

  await mkdir(folder, { recursive: true });
  await removeAbandonedParts(folder);
  const hub = new URL(endpoint.replace(/\/*$/, "/"));
  const dispatcher = new EnvHttpProxyAgent({ headersTimeout: stallMs, bodyTimeout: stallMs });
  const total = missing.reduce((sum, file) => sum + file.bytes, 0);
  let done = 0;
  const onBytes = (count: number) => {
    done += count;
    onProgress?.(done, total);
  };
  try {
    for (const file of missing) {
      const url = new URL(`${repository}/resolve/${revision}/${file.name}`, hub);
      await downloadFile(url, file, folder, { dispatcher, signal, onBytes });
    }
    return folder;
  } catch (error) {
    const reason = messageOf((error as Error).cause ?? error);
    throw new Error(
      `could not download ${repository} from ${hub.host} (${reason}); set HF_ENDPOINT to a mirror, or LOOKALIKE_MODEL_DIR to a copy`,
      { cause: error },
    );
  } finally {
    await dispatcher.destroy();
  }
}

/** The file appears whole and checked or not at all, even when two processes fetch it at once. */
async function downloadFile(
  url: URL,
  file: PinnedFile,
  folder: string,
  transfer: { dispatcher: Dispatcher; signal: AbortSignal; onBytes: (count: number) => void },
): Promise<void> {
  const { dispatcher, signal, onBytes } = transfer;
  const reply = await fetch(url, { dispatcher, signal });
  if (!reply.ok || !reply.body) throw new Error(`HTTP ${reply.status} for ${file.name}`);

  async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    let length = 0;
    for await (const chunk of chunks) {
      length += chunk.length;
      if (length > file.bytes) throw new Error(`${file.name} is over ${file.bytes} bytes long`);
      onBytes(chunk.length);
      yield chunk;
    }
  }

  const partial = join(folder, `${randomUUID()}${PARTIAL}`);
  try {
    await pipeline(reply.body, counted, createWriteStream(partial));
    if ((await sha256OfFile(partial)) !== file.sha256) {
      throw new Error(`${file.name} has the wrong checksum`);
    }
    await rename(partial, join(folder, file.name));
  } finally {
    await rm(partial, { force: true });
  }
}

/** A killed process leaves its part behind. A recent one may belong to a live process. */
async function removeAbandonedParts(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    if (!name.endsWith(PARTIAL)) continue;
    const path = join(folder, name);
    const part = await stat(path).catch(() => undefined);
    if (part && Date.now() - part.mtimeMs > ABANDONED_AFTER_MS) await rm(path, { force: true });
  }
}
