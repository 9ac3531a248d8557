import http, { type ClientRequest, type IncomingMessage, type ServerResponse } from "node:http";
import https from "node:https";
import { urlToHttpOptions } from "node:url";
import { LookalikeError, messageOf } from "../errors.ts";

const CONNECT_TIMEOUT_MS = 5_000;
/** Shorter than any load balancer's, so that a request never meets a socket that was cut. */
const IDLE_SOCKET_MS = 30_000;
const AVOID_DEAD_NODE_MS = 10_000;
/** `Warning` headers are unbounded. */
const MAX_REPLY_HEADER_BYTES = 1024 * 1024;

export interface Call {
  method: string;
  target: string;
  /** Raw, with the body's framing included. */
  headers: string[];
  body?: Buffer | IncomingMessage;
  /** Closing the connection is how the cluster learns that nobody waits for a search. */
  cancelWith?: ServerResponse;
}

export interface Upstream {
  send(call: Call): Promise<IncomingMessage>;
  close(): void;
}

/** Nothing has reached the node, so another one may be tried. */
class NotConnected extends Error {}

function createNode(address: string, ca: Buffer | undefined) {
  const url = new URL(address);
  const transport = url.protocol === "https:" ? https : http;
  const agent = new transport.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS, ca });
  const { hostname, port } = urlToHttpOptions(url);
  const prefix = url.pathname.replace(/\/$/, "");
  const open = (call: Call): ClientRequest =>
    transport.request({
      agent,
      hostname,
      port,
      method: call.method,
      path: prefix + call.target,
      headers: ["Host", url.host, ...call.headers],
      maxHeaderSize: MAX_REPLY_HEADER_BYTES,
    });
  return { agent, open, avoidUntil: 0 };
}

function exchange(request: ClientRequest, { body, cancelWith }: Call): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    let connected = false;
    const sendBody = (): void => {
      connected = true;
      if (body === undefined || Buffer.isBuffer(body)) request.end(body);
      else body.on("error", (error) => request.destroy(error)).pipe(request);
    };
    request.on("socket", (socket) => {
      if (!socket.connecting) return sendBody();
      const timer = setTimeout(() => request.destroy(new Error("timed out")), CONNECT_TIMEOUT_MS);
      socket.once("connect", sendBody);
      socket.once("connect", () => clearTimeout(timer)).once("close", () => clearTimeout(timer));
    });
    request.on("response", resolve);
    request.on("error", (error: NodeJS.ErrnoException) => {
      const mayRetry = !connected && !cancelWith?.destroyed;
      reject(mayRetry ? new NotConnected(error.code ?? error.message) : error);
    });
    if (cancelWith) {
      const cancel = (): void => void (cancelWith.writableFinished || request.destroy());
      cancelWith.once("close", cancel);
      request.once("close", () => cancelWith.off("close", cancel));
    }
  });
}

/** Takes the nodes in turn. A request that was sent is never sent again: it may be a write. */
export function createUpstream(addresses: string[], ca?: Buffer): Upstream {
  const nodes = addresses.map((address) => createNode(address, ca));
  let turn = 0;
  let closed = false;

  async function send(call: Call): Promise<IncomingMessage> {
    // A write that outlasted the drain has had its images cut off, and must not be stored so.
    if (closed) throw new LookalikeError("cluster_unavailable", "the sidecar is stopping");
    turn = (turn + 1) % nodes.length;
    const now = Date.now();
    const inOrder = [...nodes.slice(turn), ...nodes.slice(0, turn)].sort(
      (a, b) => Number(a.avoidUntil > now) - Number(b.avoidUntil > now),
    );
    let failure: unknown;
    for (const node of inOrder) {
      try {
        return await exchange(node.open(call), call);
      } catch (error) {
        failure = error;
        if (!(error instanceof NotConnected)) break;
        node.avoidUntil = Date.now() + AVOID_DEAD_NODE_MS;
      }
    }
    const reason = `the cluster (LOOKALIKE_UPSTREAM) did not answer: ${messageOf(failure)}`;
    throw new LookalikeError("cluster_unavailable", reason, { cause: failure });
  }

  function close(): void {
    closed = true;
    for (const node of nodes) node.agent.destroy();
  }

  return { send, close };
}
