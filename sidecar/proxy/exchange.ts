import type { IncomingMessage, ServerResponse } from "node:http";
import { LookalikeError } from "../errors.ts";
import type { Timer } from "../metrics/timer.ts";
import { type Body, compress, readBody } from "./bodies.ts";
import { type Caller, createCaller } from "./caller.ts";
import {
  type EditReply,
  PIECE_BYTES,
  readStart,
  relayInPieces,
  replyTooLarge,
} from "./edited-reply.ts";
import { headersWithout, isJsonType } from "./headers.ts";
import { shareOf } from "./memory.ts";
import { parametersOf } from "./routes.ts";
import type { Call, Upstream } from "./upstream.ts";

const WORTH_COMPRESSING_BYTES = 1024;
const ACCEPTS_GZIP = /\bgzip\b(?!;\s*q=0(?!\.\d*[1-9]))/;
const GZIPPED = ["Content-Encoding", "gzip"];

const endToEnd = headersWithout();
const unframed = headersWithout("content-length");
const unencoded = headersWithout("content-encoding");
const untyped = headersWithout("content-type");
const acceptingPlain = headersWithout("accept-encoding");

export interface Changes {
  /** Sent in place of the request's body. The reply then says where the time went. */
  body?: Buffer;
  /** For a body that came in the URL. */
  post?: { target: string; contentType: string };
  /** Applied to a JSON reply. Without it the reply is streamed as it comes. */
  editReply?: EditReply;
  replyHeaders?: string[];
  /** A write that has arrived whole is carried out, as it would be without the sidecar. */
  outlivesClient?: boolean;
}

/** One request on its way through the proxy. Whatever `Changes` does not name stays as it is. */
export class Exchange {
  readonly request: IncomingMessage;
  readonly timer: Timer;
  readonly #response: ServerResponse;
  readonly #upstream: Upstream;
  readonly #maxBodyBytes: number;
  #body?: Body;

  constructor(
    request: IncomingMessage,
    response: ServerResponse,
    upstream: Upstream,
    maxBodyBytes: number,
    timer: Timer,
  ) {
    this.request = request;
    this.timer = timer;
    this.#response = response;
    this.#upstream = upstream;
    this.#maxBodyBytes = maxBodyBytes;
    // One search may have several calls in flight, and each watches for the client leaving.
    response.setMaxListeners(0);
  }

  parameters(): Map<string, string> {
    return parametersOf(this.request.url ?? "");
  }

  caller({ outlivesClient }: Pick<Changes, "outlivesClient"> = {}): Caller {
    const cancelWith = outlivesClient ? undefined : this.#response;
    return createCaller(this.#upstream, this.request.rawHeaders, this.timer, cancelWith);
  }

  /** Node drops what is unread of a body when its client leaves, so a write holds it in any format. */
  async holdBody(): Promise<Body> {
    this.#body ??= await readBody(this.request, this.#maxBodyBytes, this.timer);
    return this.#body;
  }

  /** Absent for other formats (CBOR, SMILE, YAML), which pass through unread. */
  async jsonBody(): Promise<Buffer | undefined> {
    if (!isJsonType(this.request.headers["content-type"])) return undefined;
    return (await this.holdBody()).plain;
  }

  /** Counts the parts of a new body as they are made, since a short request can ask for many. */
  keeper(): (part: Buffer) => Buffer {
    let total = 0;
    return (part) => {
      total += part.length;
      if (total > this.#maxBodyBytes) {
        const reason = `once rewritten, the request is over ${this.#maxBodyBytes} bytes (LOOKALIKE_MAX_BODY_MB): send fewer searches, or lower [k]`;
        throw new LookalikeError("body_too_large", reason);
      }
      shareOf(this.request)?.take(part.length);
      return part;
    };
  }

  /** Resolves once the cluster has answered, which may be before the client has read it all. */
  async forward(changes: Changes = {}): Promise<void> {
    if (this.#response.destroyed && !(changes.outlivesClient && this.#body)) return;
    await this.relay(await this.send(changes), changes);
  }

  send({ body, post, editReply, outlivesClient }: Changes): Promise<IncomingMessage> {
    const { request } = this;
    const call: Call = {
      method: post ? "POST" : (request.method ?? "GET"),
      target: post?.target ?? request.url ?? "/",
      headers: unframed(request.rawHeaders),
      body: body ?? this.#body?.raw,
      cancelWith: outlivesClient ? undefined : this.#response,
    };
    if (body) call.headers = unencoded(call.headers);
    if (editReply) call.headers = acceptingPlain(call.headers);
    if (post) call.headers = [...untyped(call.headers), "Content-Type", post.contentType];

    // Node frames a GET's or a DELETE's body only when told to.
    const length = request.headers["content-length"];
    if (Buffer.isBuffer(call.body)) call.headers.push("Content-Length", `${call.body.length}`);
    else if (request.headers["transfer-encoding"]) {
      call.headers.push("Transfer-Encoding", "chunked");
      call.body = request;
    } else if (length) {
      call.headers.push("Content-Length", length);
      call.body = request;
    } else if (call.method === "POST" || call.method === "PUT") {
      call.headers.push("Content-Length", "0");
    }
    return this.timer.during("cluster", this.#upstream.send(call));
  }

  async relay(reply: IncomingMessage, changes: Changes): Promise<void> {
    const { editReply, replyHeaders = [] } = changes;
    const timing = (): string[] => (changes.body ? this.timer.header() : []);
    const response = this.#response;
    const status = reply.statusCode ?? 502;
    if (response.destroyed) return void reply.destroy();
    const editable =
      isJsonType(reply.headers["content-type"]) && !reply.headers["content-encoding"];
    if (!editReply || !editable) {
      if (editReply?.otherwise && status < 300) {
        reply.destroy();
        throw editReply.otherwise;
      }
      response.writeHead(status, [...endToEnd(reply.rawHeaders), ...replyHeaders, ...timing()]);
      // A reply that is cut short must not look complete.
      reply.on("error", () => response.destroy()).pipe(response);
      response.once("close", () => reply.complete || reply.destroy());
      return;
    }
    const { inPieces } = editReply;
    const reading = readStart(reply, inPieces ? PIECE_BYTES : this.#maxBodyBytes);
    const start = await this.timer.during("cluster", reading).catch(() => undefined);
    if (!start) {
      // Never sent. It has the cut counted as an error, unless the client left first.
      if (!response.destroyed) response.statusCode = 502;
      return void response.destroy();
    }
    const headers = [...unframed(reply.rawHeaders), ...replyHeaders];
    const wantsGzip = ACCEPTS_GZIP.test(`${this.request.headers["accept-encoding"]}`);
    if (!start.whole) {
      if (!inPieces) {
        reply.destroy();
        throw replyTooLarge(this.#maxBodyBytes);
      }
      response.writeHead(status, [...headers, ...(wantsGzip ? GZIPPED : []), ...timing()]);
      return relayInPieces(start.bytes, reply, { whole: editReply, inPieces }, response, wantsGzip);
    }
    let body = editReply(start.bytes);
    if (wantsGzip && body.length >= WORTH_COMPRESSING_BYTES) {
      body = await compress(body);
      headers.push(...GZIPPED);
    }
    headers.push(...timing(), "Content-Length", `${body.length}`);
    response.writeHead(status, headers).end(body);
  }
}
