import { once } from "node:events";
import { readFileSync } from "node:fs";
import http, { type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout } from "node:timers/promises";
import type { Logger } from "pino";
import { errorBody, LookalikeError, messageOf } from "../errors.ts";
import { CLIENT_LEFT, Timer } from "../metrics/timer.ts";
import { ClusterRefusal } from "./caller.ts";
import { Exchange } from "./exchange.ts";
import { failureOf } from "./failures.ts";
import { createBodyMemory } from "./memory.ts";
import { matchRoute, type Route } from "./routes.ts";
import { hostAndPort } from "./sniffing.ts";
import type { Upstream } from "./upstream.ts";

/** The official JavaScript client keeps an idle socket for 600 s, and must be the one to close it. */
const KEEP_ALIVE_MS = 620_000;
const RECEIVE_REQUEST_MS = 30 * 60_000;
const MAX_HEADER_BYTES = 64 * 1024;
const DRAIN_MS = 20_000;

interface ProxyOptions {
  host: string;
  port: number;
  tls?: { certFile: string; keyFile: string };
  maxBodyBytes: number;
  /** For the bodies of all requests in flight together. */
  maxBufferedBytes?: number;
  upstream: Upstream;
  /** Serves everything under `_lookalike`. */
  product: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
  intercept: (exchange: Exchange, route: Route) => Promise<void>;
  /** Hears of each request for the cluster, once its reply has begun. */
  onServed: (timer: Timer, status: number) => void;
  log: Logger;
}

export interface Proxy {
  url: string;
  /** Lets the requests in flight finish first, for a bounded time. */
  close(): Promise<void>;
}

const ADVICE: Record<string, string> = {
  HPE_INVALID_URL: ": start the path with a slash, and percent-encode it",
  HPE_HEADER_OVERFLOW: `: the URL and the headers may take ${MAX_HEADER_BYTES} bytes`,
};

/** Node's own answer is an empty 400. It refuses more than the cluster does, such as `?q=café`. */
function refuseMalformed(error: NodeJS.ErrnoException, socket: Duplex): void {
  if (!error.code?.startsWith("HPE_") || !socket.writable) return void socket.destroy();
  const advice = ADVICE[error.code] ?? "";
  const body = JSON.stringify(
    errorBody(new LookalikeError("invalid_request", `${error.message}${advice}`)),
  );
  const headers = `Content-Type: application/json\r\nContent-Length: ${body.length}\r\nConnection: close`;
  socket.end(`HTTP/1.1 400 Bad Request\r\n${headers}\r\n\r\n${body}`, () => socket.destroy());
}

function createServer(tls: ProxyOptions["tls"], listener: RequestListener): http.Server {
  const limits = {
    keepAliveTimeout: KEEP_ALIVE_MS,
    requestTimeout: RECEIVE_REQUEST_MS,
    maxHeaderSize: MAX_HEADER_BYTES,
  };
  if (!tls) return http.createServer(limits, listener);
  try {
    const [cert, key] = [readFileSync(tls.certFile), readFileSync(tls.keyFile)];
    return https.createServer({ ...limits, cert, key }, listener);
  } catch (cause) {
    const reason = `LOOKALIKE_TLS_CERT and LOOKALIKE_TLS_KEY must be PEM files of a certificate and its unencrypted key: ${messageOf(cause)}`;
    throw new LookalikeError("invalid_settings", reason, { cause });
  }
}

export async function startProxy(options: ProxyOptions): Promise<Proxy> {
  const { host, port, upstream, maxBodyBytes, tls, log } = options;
  const shareFor = createBodyMemory(options.maxBufferedBytes ?? 4 * maxBodyBytes);

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = matchRoute(request.method ?? "GET", request.url ?? "/");
    const timer = new Timer();
    const share = shareFor(request);
    try {
      if (route.kind === "product") await options.product(request, response);
      else
        await options.intercept(
          new Exchange(request, response, upstream, maxBodyBytes, timer),
          route,
        );
    } catch (error) {
      refuse(response, error, timer);
    }
    share.release();
    const left = !response.headersSent && response.statusCode === 200;
    if (route.kind !== "product") options.onServed(timer, left ? CLIENT_LEFT : response.statusCode);
  }

  function refuse(response: ServerResponse, error: unknown, timer: Timer): void {
    if (response.destroyed) return void log.debug({ err: error }, "the client left");
    const { status, headers, body } = failureOf(error, log);
    if (response.headersSent) return void response.destroy();
    const timing = timer.kind === "passed_through" ? [] : timer.header();
    // The cluster echoes it, and its own refusal already has.
    const id = error instanceof ClusterRefusal ? undefined : response.req.headers["x-opaque-id"];
    if (id) headers.push("X-Opaque-Id", `${id}`);
    response
      .writeHead(status, [...headers, ...timing, "Content-Length", `${body.length}`])
      .end(body);
  }

  const inFlight = new Set<Promise<void>>();
  const server = createServer(tls, (request, response) => {
    // A busy client's connection is never idle, so it is told to leave.
    if (!server.listening) response.shouldKeepAlive = false;
    const served = serve(request, response).finally(() => inFlight.delete(served));
    inFlight.add(served);
  });
  server.on("clientError", refuseMalformed);
  await once(server.listen(port, host), "listening").catch((cause) => {
    const reason = `cannot listen (LOOKALIKE_HOST, LOOKALIKE_PORT): ${messageOf(cause)}`;
    throw new LookalikeError("invalid_settings", reason, { cause });
  });

  async function close(): Promise<void> {
    const closeIdle = setInterval(() => server.closeIdleConnections(), 50);
    // A write goes on after its client has left, so closed connections are not enough.
    const drained = once(server.close(), "close").then(() => Promise.all(inFlight));
    await Promise.race([drained, setTimeout(DRAIN_MS, undefined, { ref: false })]);
    clearInterval(closeIdle);
    server.closeAllConnections();
  }

  const bound = (server.address() as AddressInfo).port;
  return { url: `${tls ? "https" : "http"}://${hostAndPort(host, bound)}`, close };
}
