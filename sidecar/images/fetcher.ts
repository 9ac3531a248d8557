import { lookup as systemLookup } from "node:dns";
import type { LookupFunction } from "node:net";
import { Agent, fetch, type Response } from "undici";
import { LookalikeError } from "../errors.ts";
import type { Settings } from "../settings.ts";
import { guardedConnector } from "./addresses.ts";
import {
  badEncoding,
  badStatus,
  connectionFailure,
  tooManyBytes,
  tooManyRedirects,
  tooSlow,
} from "./fetch-failures.ts";

/** What a host says of a file's version, to be sent back when asking whether it has changed. */
export interface Validators {
  etag?: string;
  modified?: string;
}

export interface Download extends Validators {
  /** Absent when the host says that the file still matches the validators. */
  bytes?: Buffer;
}

export interface FetchOptions {
  /** Whose product the image is. That opens the protected stores which are bound to the profile. */
  profile?: string;
  /** Opens every store, since an admin can change any profile. */
  forAdmin?: boolean;
  /** Hides which private names exist. */
  anonymous?: boolean;
  /** Hears of each part of the file that is kept, and may throw to end the download. */
  onBytes?: (count: number) => void;
}

export interface ImageFetcher {
  fetch(url: string, known?: Validators, options?: FetchOptions): Promise<Download>;
  /** Downloads that are under way fail. */
  close(): Promise<void>;
}

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MAX_VALIDATOR_LENGTH = 128;
const HEADERS = {
  "user-agent": "Lookalike (product image indexer)",
  // AVIF is left to the wildcard: a CDN that negotiates would pick it, and it is slow to decode.
  accept: "image/jpeg,image/png,image/webp,image/*;q=0.8,*/*;q=0.5",
  "accept-encoding": "gzip, deflate",
};
/** Their windows, and layers of any coding, take memory and time that the count of bytes misses. */
const COSTLY_ENCODING = /\bbr\b|zstd|,/i;
/** A host could otherwise have its idle connections kept for ten minutes. */
const LONGEST_IDLE_MS = 30_000;

export function createImageFetcher(
  limits: Settings["images"],
  options: { lookup?: LookupFunction } = {},
): ImageFetcher {
  const { privateHosts, storeHeaders, maxBytes, maxRedirects, timeoutMs } = limits;
  const lookup = options.lookup ?? systemLookup;
  const dispatcher = new Agent({
    connect: guardedConnector({ privateHosts, timeoutMs, lookup }),
    keepAliveMaxTimeout: LONGEST_IDLE_MS,
  });

  async function download(
    address: string,
    known: Validators = {},
    { profile, forAdmin, anonymous, onBytes }: FetchOptions = {},
  ): Promise<Download> {
    let url = parseImageUrl(address);
    const store = storeHeaders.get(url.origin);
    const isOpen = forAdmin || store?.profiles.some((name) => name === profile);
    let credentials = isOpen ? store?.headers : undefined;
    const conditions = {
      ...(known.etag && { "if-none-match": known.etag }),
      ...(known.modified && { "if-modified-since": known.modified }),
    };
    const deadline = new AbortController();
    const { signal } = deadline;
    const timer = setTimeout(() => deadline.abort(), timeoutMs);
    try {
      for (let redirects = 0; ; redirects++) {
        const reply = await fetch(url, {
          dispatcher,
          signal,
          headers: { ...HEADERS, ...credentials, ...conditions },
          redirect: "manual",
        });
        const location = REDIRECTS.has(reply.status) && reply.headers.get("location");
        if (reply.status === 304 && Object.keys(conditions).length > 0) return known;
        if (!location)
          return { ...validatorsOf(reply), bytes: await readImage(reply, url, maxBytes, onBytes) };
        await reply.body?.cancel();
        if (redirects === maxRedirects) throw tooManyRedirects(url, maxRedirects);
        // Headers arrive as Latin-1, but hosts send unescaped UTF-8.
        const next = parseImageUrl(Buffer.from(location, "latin1").toString(), url);
        // For good, so that no other host can choose what is read from the store.
        if (next.origin !== url.origin) credentials = undefined;
        url = next;
      }
    } catch (error) {
      const failure = signal.aborted ? tooSlow(url, timeoutMs) : error;
      // Frees the connection from a body that nobody will read.
      deadline.abort();
      throw failure instanceof LookalikeError
        ? failure
        : connectionFailure(url, error, timeoutMs, anonymous);
    } finally {
      clearTimeout(timer);
    }
  }

  return { fetch: download, close: () => dispatcher.destroy() };
}

function parseImageUrl(address: string, redirectedFrom?: URL): URL {
  const trimmed = address.trim();
  const base = redirectedFrom ?? (trimmed.startsWith("//") ? "https://base.invalid" : undefined);
  const url = URL.parse(trimmed, base?.toString());
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new LookalikeError(
      "image_url_invalid",
      redirectedFrom
        ? `${redirectedFrom.host} redirects to an address that is not an http or https URL`
        : "The image's address is not a valid URL that starts with http:// or https://",
    );
  }
  url.username = "";
  url.password = "";
  return url;
}

function validatorsOf({ headers }: Response): Validators {
  // They are stored in documents, so a host does not get to choose how much.
  const short = (value: string | null): string | undefined =>
    value && value.length <= MAX_VALIDATOR_LENGTH ? value : undefined;
  return { etag: short(headers.get("etag")), modified: short(headers.get("last-modified")) };
}

async function readImage(
  reply: Response,
  url: URL,
  maxBytes: number,
  onBytes: FetchOptions["onBytes"],
): Promise<Buffer> {
  if (!reply.ok || !reply.body) throw badStatus(url, reply.status);
  if (COSTLY_ENCODING.test(reply.headers.get("content-encoding") ?? "")) throw badEncoding(url);
  if (Number(reply.headers.get("content-length")) > maxBytes) throw tooManyBytes(url, maxBytes);
  const chunks: Uint8Array[] = [];
  let length = 0;
  // These chunks are already inflated, so the count also stops a compression bomb.
  for await (const chunk of reply.body) {
    length += chunk.length;
    if (length > maxBytes) throw tooManyBytes(url, maxBytes);
    onBytes?.(chunk.length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, length);
}
