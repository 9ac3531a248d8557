import type { IncomingMessage } from "node:http";
import { promisify } from "node:util";
import { gunzip, gzip, gzipSync, inflate, inflateRaw } from "node:zlib";
import pLimit from "p-limit";
import { LookalikeError } from "../errors.ts";
import type { Timer } from "../metrics/timer.ts";
import { shareOf } from "./memory.ts";

/** Below this, compressing in place is quicker than queueing behind image decoding for a thread. */
const SMALL_BYTES = 64 * 1024;
const JOINED_BYTES = 1024 * 1024;
const GZIP_MAGIC = 0x1f8b;
/** Deflate with a 32 KB window. A zlib header is also a multiple of 31. */
const ZLIB_BITS = 0x7800;
/** A small body may inflate to the limit, so a flood of them takes turns at Node's own threads. */
const inflating = pLimit(2);

export interface Body {
  /** As it arrived. */
  raw: Buffer;
  /** Inflated. Absent when it cannot be, which is then the cluster's to report. */
  plain?: Buffer;
}

function tooLarge(maxBytes: number, setting?: string): LookalikeError {
  const reason = `the request body is over ${maxBytes} bytes${setting ? ` (${setting})` : ""}`;
  return new LookalikeError("body_too_large", reason);
}

export function readAll(
  message: IncomingMessage,
  maxBytes = Infinity,
  setting?: string,
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    // Its error has been and gone.
    if (message.errored) return reject(message.errored);
    const capacity = Number(message.headers["content-length"] ?? maxBytes);
    if (capacity > maxBytes) return reject(tooLarge(maxBytes, setting));
    let chunks: Buffer[] = [];
    let whole: Buffer | undefined;
    let length = 0;

    function keep(chunk: Buffer): void {
      if (length + chunk.length > maxBytes) throw tooLarge(maxBytes, setting);
      shareOf(message)?.take(chunk.length);
      // Joining a large body at its end would double it. Pages that stay unwritten take no memory.
      if (!whole && length > JOINED_BYTES && capacity < Infinity) {
        whole = Buffer.allocUnsafe(capacity);
        Buffer.concat(chunks.splice(0)).copy(whole);
      }
      if (whole) chunk.copy(whole, length);
      else chunks.push(chunk);
      length += chunk.length;
    }

    function onData(chunk: Buffer): void {
      try {
        keep(chunk);
      } catch (error) {
        finish();
        reject(error);
      }
    }

    /** The listeners live as long as the request does, and the bytes must not. */
    function finish(): void {
      message.off("data", onData);
      [chunks, whole] = [[], undefined];
    }

    message.on("data", onData).on("error", reject);
    message.on("end", () => {
      const only = chunks.length === 1 ? chunks[0] : whole?.subarray(0, length);
      resolve(only ?? Buffer.concat(chunks));
      finish();
    });
  });
}

/** A gzip stream ends in its inflated size. Believing it saves a copy, and a lie only costs that. */
function chunkSizeFor(raw: Buffer, maxBytes: number): number {
  const isGzip = raw.length > 4 && raw.readUInt16BE() === GZIP_MAGIC;
  const stated = isGzip ? raw.readUInt32LE(raw.length - 4) : 0;
  return Math.max(SMALL_BYTES, Math.min(stated, maxBytes) + 1);
}

/** By the cluster's rule, so that the sidecar neither misses a body nor mends one that it would refuse. */
function inflaterFor(encoding: string, raw: Buffer): typeof inflate | undefined {
  if (/^(x-)?gzip$/i.test(encoding)) return gunzip;
  if (!/^(x-)?deflate$/i.test(encoding)) return undefined;
  const header = raw.length >= 2 ? raw.readInt16BE() : 0;
  const isZlib = (header & ZLIB_BITS) === ZLIB_BITS && header % 31 === 0;
  return isZlib ? inflate : inflateRaw;
}

export async function readBody(
  request: IncomingMessage,
  maxBytes: number,
  timer: Timer,
): Promise<Body> {
  const setting = "LOOKALIKE_MAX_BODY_MB";
  const raw = await readAll(request, maxBytes, setting);
  timer.restart();
  const inflater = inflaterFor(request.headers["content-encoding"] ?? "", raw);
  // The cluster reads a body in any other encoding as it is.
  if (!inflater) return { raw, plain: raw };
  const options = { maxOutputLength: maxBytes, chunkSize: chunkSizeFor(raw, maxBytes) };
  const plain = await inflating(() => promisify(inflater)(raw, options)).catch((error) => {
    if (error instanceof RangeError) throw tooLarge(maxBytes, setting);
    return undefined;
  });
  shareOf(request)?.take(plain?.length ?? 0);
  return { raw, plain };
}

export async function compress(bytes: Buffer): Promise<Buffer> {
  const fastest = { level: 1 };
  return bytes.length < SMALL_BYTES ? gzipSync(bytes, fastest) : promisify(gzip)(bytes, fastest);
}
