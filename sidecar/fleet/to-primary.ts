/** What a follower leaves to the primary. Its address is a setting: a token goes to no host that the cluster names. */

import type { IncomingMessage } from "node:http";
import { addAbortSignal, Readable } from "node:stream";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { raceSignal } from "race-signal";
import { LookalikeError } from "../errors.ts";
import { UPLOADS_PATH, type Uploads } from "../images/uploads.ts";
import { readAll } from "../proxy/bodies.ts";
import { headersWithout } from "../proxy/headers.ts";
import { PATIENCE } from "../proxy/nodes.ts";
import { type Call, createUpstream } from "../proxy/upstream.ts";
import { webHeaders } from "../proxy/web-headers.ts";
import type { Settings } from "../settings.ts";
import { digest, digestOf } from "./snapshot.ts";

const FORWARDED = "lookalike-forwarded";
/** The primary answers this itself, so a frozen cluster does not make it look dead. */
const PROBED = "/_lookalike/health";
const endToEnd = headersWithout();

export interface ToPrimary {
  /** With the caller's own token, for the primary to judge. */
  forward: MiddlewareHandler;
  readUpload: Uploads["read"];
  close(): void;
}

function unavailable(what: string, cause?: unknown): LookalikeError {
  // Only the code, as callers with no token see this too.
  const code = `${(cause as { cause?: NodeJS.ErrnoException } | undefined)?.cause?.code}`;
  const why = /CERT|SIGNATURE/.test(code)
    ? `whose certificate is not trusted (${code}): it must name the host of LOOKALIKE_PRIMARY_URL, and a private CA goes in NODE_EXTRA_CA_CERTS`
    : "which did not answer";
  return new LookalikeError("sidecar_unavailable", `${what} the primary, ${why}`, { cause });
}

export function createToPrimary(
  url: string,
  { maxBytes, timeoutMs }: Settings["images"],
): ToPrimary {
  const primary = createUpstream([url], undefined, PATIENCE, PROBED);
  const send = (call: Call): Promise<IncomingMessage> =>
    primary.send({ ...call, headers: [...call.headers, FORWARDED, "1"] });

  const forward: MiddlewareHandler<{ Bindings: HttpBindings }> = async ({
    env: { incoming, outgoing },
    req,
  }) => {
    if (req.header(FORWARDED)) {
      const reason = "LOOKALIKE_PRIMARY_URL: leads to a follower, and must name the primary itself";
      throw new LookalikeError("sidecar_unavailable", reason);
    }
    const framing = incoming.headers["transfer-encoding"] ? ["Transfer-Encoding", "chunked"] : [];
    const reply = await send({
      method: `${incoming.method}`,
      target: `${incoming.url}`,
      headers: [...endToEnd(incoming.rawHeaders), ...framing],
      body: incoming,
      cancelWith: outgoing,
    }).catch((cause) =>
      Promise.reject(unavailable("admin requests and imported images go to", cause)),
    );
    const isEmpty = reply.statusCode === 204 || reply.statusCode === 304 || req.method === "HEAD";
    if (isEmpty) reply.resume();
    const body = isEmpty ? null : (Readable.toWeb(reply) as ReadableStream);
    return new Response(body, {
      status: reply.statusCode,
      headers: webHeaders(endToEnd(reply.rawHeaders)),
    });
  };

  async function readUpload(name: string): Promise<Buffer> {
    const missing = new LookalikeError(
      "not_found",
      "the primary holds no imported image of that name",
    );
    if (!digest.safeParse(name).success) throw missing;
    const signal = AbortSignal.timeout(timeoutMs);
    const call = { method: "GET", target: UPLOADS_PATH + name, headers: [] };
    const { status, bytes } = await raceSignal(send(call), signal)
      .then(async (reply) => ({
        status: reply.statusCode,
        bytes: await readAll(addAbortSignal(signal, reply), maxBytes),
      }))
      .catch((cause) => Promise.reject(unavailable("imported images are kept by", cause)));
    if (status === 404) throw missing;
    if (digestOf(bytes) !== name) throw unavailable("imported images are kept by");
    return bytes;
  }

  return { forward, readUpload, close: primary.close };
}
