import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { type ConnectionOptions, checkServerIdentity, rootCertificates } from "node:tls";
import { isSafeNumber, LosslessNumber, parse } from "lossless-json";
import { Agent, request } from "undici";
import { LookalikeError, messageOf } from "../errors.ts";
import type { Settings } from "../settings.ts";
import { Refusal } from "./refusal.ts";

export const METHODS = ["GET", "PUT", "POST", "DELETE"] as const;
export type Method = (typeof METHODS)[number];
/** Bytes go as they are, a string as NDJSON, anything else as JSON. */
type Body = Buffer | string | object;

type Cause = { type?: string; reason?: string; root_cause?: Cause[] };

const WRITE_WAIT_SECONDS = 1800;

export interface SidecarClient {
  url: string;
  /** One of Lookalike's own routes, with the admin token. */
  admin<Reply>(method: Method, path: string, body?: Body): Promise<Reply>;
  /** The cluster's API through the sidecar, with the cluster's credentials. */
  cluster<Reply>(method: Method, path: string, body?: Body): Promise<Reply>;
}

/** The sidecar's own certificate is trusted whoever signed it, and at a loopback address too. */
function trusting(certFile: string): ConnectionOptions {
  const pem = readFileSync(certFile, "utf8");
  const own = new X509Certificate(pem).fingerprint256;
  return {
    ca: [pem, ...rootCertificates],
    allowPartialTrustChain: true,
    checkServerIdentity: (host, peer) =>
      peer.fingerprint256 === own ? undefined : checkServerIdentity(host, peer),
  };
}

export function createSidecarClient(options: {
  url: string;
  adminToken?: string;
  auth?: Settings["upstream"]["auth"];
  tls?: Settings["tls"];
}): SidecarClient {
  const { adminToken, auth, tls } = options;
  const url = options.url.replace(/\/+$/, "");
  // A reply waits for its images, and the first one for the model's download too.
  const dispatcher = new Agent({
    headersTimeout: 60 * 60_000,
    connect: tls && trusting(tls.certFile),
  });

  const sender =
    (authorization: string | undefined, adviceOn401: string, user?: string) =>
    async <Reply>(method: Method, path: string, body?: Body): Promise<Reply> => {
      const [type, payload] = encode(body);
      // An import reports what became of each image, so its writes wait for them.
      const headers = {
        authorization,
        "content-type": type,
        "lookalike-user": user && encodeURIComponent(user),
        "lookalike-wait": `${WRITE_WAIT_SECONDS}`,
      };
      const { status, text } = await request(url + path, {
        method,
        headers,
        body: payload,
        dispatcher,
      })
        .then(async (reply) => ({ status: reply.statusCode, text: await reply.body.text() }))
        .catch((cause) => {
          const message = `No answer from a sidecar at ${url} (${cause.code ?? messageOf(cause)}). Start one with "lookalike serve", or give its address with --url`;
          throw new LookalikeError("sidecar_unavailable", message, { cause });
        });
      const reply = decode(text);
      if (status < 300 && reply) return reply as Reply;
      const { type: errorType, reason = `${url} answered ${status}: ${text.slice(0, 200)}` } =
        causeOf(reply);
      throw new Refusal(status, status === 401 ? `${reason}. ${adviceOn401}` : reason, errorType);
    };

  return {
    url,
    admin: sender(
      adminToken && `Bearer ${adminToken}`,
      "Set LOOKALIKE_ADMIN_TOKEN to its token",
      userName(),
    ),
    cluster: sender(
      auth && authorizationOf(auth),
      "Set LOOKALIKE_UPSTREAM_API_KEY, or LOOKALIKE_UPSTREAM_USERNAME and LOOKALIKE_UPSTREAM_PASSWORD",
    ),
  };
}

/** For the change log. In a container the user may have no name. */
function userName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}

function authorizationOf(auth: NonNullable<Settings["upstream"]["auth"]>): string {
  if ("apiKey" in auth) return `ApiKey ${auth.apiKey}`;
  return `Basic ${Buffer.from(`${auth.username}:${auth.password}`).toString("base64")}`;
}

function encode(body: Body | undefined): [type?: string, payload?: Buffer | string] {
  if (body === undefined) return [];
  if (Buffer.isBuffer(body)) return ["application/octet-stream", body];
  if (typeof body === "string") return ["application/x-ndjson", body];
  return ["application/json", JSON.stringify(body)];
}

function decode(text: string): unknown {
  try {
    return parse(text, undefined, (number) =>
      isSafeNumber(number) ? Number(number) : new LosslessNumber(number),
    );
  } catch {
    return undefined;
  }
}

/** A failed search says only "all shards failed" at the top, so the root cause comes first. */
function causeOf(reply: unknown): Cause {
  const error = (reply as { error?: Cause | string } | undefined)?.error ?? {};
  if (typeof error === "string") return { reason: error };
  return error.root_cause?.[0]?.reason ? error.root_cause[0] : error;
}
