import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { SingleBar } from "cli-progress";
import { EnvHttpProxyAgent, fetch, type Response } from "undici";

export const ELASTIC_DOWNLOADS = "https://artifacts.elastic.co/downloads/elasticsearch";

const MEGABYTE = 1024 * 1024;
const MAX_ARCHIVE_BYTES = 2048 * MEGABYTE;
const SILENCE_TIMEOUT_MS = 60_000;

const archiveEndings: Record<string, string> = {
  "linux-x64": "linux-x86_64.tar.gz",
  "linux-arm64": "linux-aarch64.tar.gz",
  "darwin-x64": "darwin-x86_64.tar.gz",
  "darwin-arm64": "darwin-aarch64.tar.gz",
  "win32-x64": "windows-x86_64.zip",
};

export function archiveName(version: string): string {
  const platform = `${process.platform}-${process.arch}`;
  const ending = archiveEndings[platform];
  if (!ending) throw new Error(`Elastic has no archive for ${platform}; install Maven and a JDK`);
  return `elasticsearch-${version}-${ending}`;
}

/** Downloads the archive for this platform into `folder`, and checks it against its SHA-512. */
export async function downloadArchive(
  baseUrl: string,
  version: string,
  folder: string,
  signal: AbortSignal,
): Promise<string> {
  const name = archiveName(version);
  const url = `${baseUrl.replace(/\/$/, "")}/${name}`;
  const dispatcher = new EnvHttpProxyAgent({
    maxResponseSize: MAX_ARCHIVE_BYTES,
    headersTimeout: SILENCE_TIMEOUT_MS,
    bodyTimeout: SILENCE_TIMEOUT_MS,
  });
  const get = async (address: string): Promise<Response> => {
    const response = await fetch(address, { dispatcher, signal }).catch((cause: unknown) => {
      throw new Error(`${address} could not be reached`, { cause });
    });
    if (!response.ok) throw new Error(`${address} answered ${response.status}`);
    return response;
  };
  try {
    const [published] = (await (await get(`${url}.sha512`)).text()).split(/\s/);
    const file = join(folder, name);
    if ((await saveAndHash(await get(url), file)) !== published) {
      throw new Error(`${url} does not match its SHA-512 checksum`);
    }
    return file;
  } finally {
    await dispatcher.destroy();
  }
}

async function saveAndHash(response: Response, file: string): Promise<string> {
  const hash = createHash("sha512");
  const bar = new SingleBar({
    format: "{bar} {percentage}% | {value} of {total} MB",
    formatValue: (value, _options, field) =>
      String(field === "percentage" ? value : Math.round(value / MEGABYTE)),
    noTTYOutput: true,
    notTTYSchedule: 10_000,
  });
  bar.start(Number(response.headers.get("content-length")), 0);
  await pipeline(async function* () {
    for await (const chunk of response.body ?? []) {
      hash.update(chunk);
      bar.increment(chunk.length);
      yield chunk;
    }
  }, createWriteStream(file)).finally(() => bar.stop());
  return hash.digest("hex");
}
