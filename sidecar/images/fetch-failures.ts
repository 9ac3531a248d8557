import { STATUS_CODES } from "node:http";
import { LookalikeError } from "../errors.ts";
import { hostAndPort, isPrivateLiteral } from "./addresses.ts";

// These messages are stored in documents. They name the host alone, because the rest of a URL
// can hold secrets, and they quote neither resolved addresses nor the host's own words, which vary.

const REASONS: Record<string, string> = {
  ENOTFOUND: "the name does not resolve",
  EAI_AGAIN: "the DNS server gave no answer",
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection closed early",
  UND_ERR_SOCKET: "the connection closed early",
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: "the connection closed early",
  EHOSTUNREACH: "there is no route to it",
  ENETUNREACH: "there is no route to it",
  ETIMEDOUT: "it did not accept the connection in time",
  Z_DATA_ERROR: "the body does not match its Content-Encoding",
};

const LASTING = new Set(["ENOTFOUND", "Z_DATA_ERROR"]);

export function badStatus(url: URL, status: number): LookalikeError {
  const answer = `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  return new LookalikeError("image_fetch_failed", `${url.host} answered ${answer} for the image`, {
    passing: status >= 500 || status === 408 || status === 429,
  });
}

export function badEncoding(url: URL): LookalikeError {
  return new LookalikeError(
    "image_fetch_failed",
    `${url.host} sent the image in a Content-Encoding other than one layer of gzip or deflate`,
  );
}

export function tooManyRedirects(url: URL, maxRedirects: number): LookalikeError {
  return new LookalikeError(
    "image_fetch_failed",
    `The image at ${url.host} redirects more than ${maxRedirects} times (LOOKALIKE_MAX_IMAGE_REDIRECTS)`,
  );
}

export function tooManyBytes(url: URL, maxBytes: number): LookalikeError {
  const megabytes = Number((maxBytes / 2 ** 20).toPrecision(4));
  return new LookalikeError(
    "image_too_large",
    `The image at ${url.host} is larger than ${megabytes} MB (LOOKALIKE_MAX_IMAGE_MB)`,
  );
}

export function tooSlow(url: URL, timeoutMs: number): LookalikeError {
  return new LookalikeError(
    "image_timeout",
    `The image at ${url.host} did not arrive within ${timeoutMs / 1000} s (LOOKALIKE_IMAGE_TIMEOUT_SECONDS)`,
    { passing: true },
  );
}

/**
 * `fetch` wraps what went wrong on the connection in a TypeError. An `anonymous` fetch may be any
 * shopper's, who must not learn which names the shop's own network has.
 */
export function connectionFailure(
  url: URL,
  error: unknown,
  timeoutMs: number,
  anonymous = false,
): LookalikeError {
  const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  if (code === "UND_ERR_CONNECT_TIMEOUT") return tooSlow(url, timeoutMs);
  if (code === "image_address_refused" || (anonymous && code === "ENOTFOUND")) {
    const orUnknown = anonymous && !isPrivateLiteral(url) ? ", or does not resolve" : "";
    return new LookalikeError(
      "image_address_refused",
      `${url.host} is not a public address${orUnknown}; to fetch images from it, add ${hostAndPort(url)} to LOOKALIKE_PRIVATE_IMAGE_HOSTS`,
    );
  }
  return new LookalikeError(
    "image_fetch_failed",
    `Could not fetch the image from ${url.host}: ${reasonFor(code, message)}`,
    { cause: error, passing: code !== undefined && code in REASONS && !LASTING.has(code) },
  );
}

function reasonFor(code: string | undefined, message: string): string {
  if (message === "bad port") return "that port is reserved for another protocol";
  if (!code) return "its reply is not valid HTTP";
  if (/CERT|SSL|TLS|SIGNATURE/.test(code)) return `the TLS handshake failed (${code})`;
  return REASONS[code] ?? code;
}
