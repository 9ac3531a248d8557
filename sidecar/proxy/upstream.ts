import http, { type ClientRequest, type IncomingMessage, type ServerResponse } from "node:http";
import https from "node:https";
import { urlToHttpOptions } from "node:url";
import { LookalikeError, messageOf } from "../errors.ts";
import { createNodes, isRepeatable, type Node, type Nodes, PATIENCE } from "./nodes.ts";
import { withTrustAdvice } from "./trust.ts";

const CONNECT_TIMEOUT_MS = 5_000;
/** Shorter than any load balancer's, so that a request never meets a socket that was cut. */
const IDLE_SOCKET_MS = 30_000;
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
  nodes: Nodes;
  close(): void;
}

/** Nothing has reached the node, so another one may be tried. */
class NotConnected extends Error {}

function createLine(url: URL, ca: Buffer | undefined) {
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
  return { agent, open };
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

/** Takes the nodes in turn. Only a request that changes nothing is ever sent to a second one. */
export function createUpstream(
  addresses: string[],
  ca?: Buffer,
  patience = PATIENCE,
  probeTarget = "/",
): Upstream {
  const nodes = createNodes(addresses, probe, patience);
  const lines = new Map(nodes.all.map(({ url }) => [url, createLine(url, ca)]));
  const open = (url: URL, call: Call): ClientRequest =>
    (lines.get(url) as ReturnType<typeof createLine>).open(call);
  const inTurn = nodes.turns();
  let closed = false;

  async function probe(url: URL, timeoutMs: number): Promise<void> {
    const call = { method: "HEAD", target: probeTarget, headers: [] };
    const request = open(url, call);
    const timer = setTimeout(() => request.destroy(new Error("timed out")), timeoutMs);
    (await exchange(request, call).finally(() => clearTimeout(timer))).resume();
  }

  async function sendTo(node: Node, call: Call, repeatable: boolean): Promise<IncomingMessage> {
    const request = open(node.url, call);
    const waiting = { repeatable, giveUp: (reason: Error) => void request.destroy(reason) };
    request.once("close", node.watch(waiting));
    const reply = await exchange(request, call);
    // The client may be reading it already.
    waiting.repeatable = false;
    node.answered();
    return reply;
  }

  async function send(call: Call): Promise<IncomingMessage> {
    // A write that outlasted the drain has had its images cut off, and must not be stored so.
    if (closed) throw new LookalikeError("cluster_unavailable", "the sidecar is stopping");
    const isStreamed = call.body !== undefined && !Buffer.isBuffer(call.body);
    const candidates = inTurn();
    const repeatable =
      candidates.length > 1 && !isStreamed && isRepeatable(call.method, call.target);
    let failure: unknown;
    for (const node of candidates) {
      try {
        // The last may only be slow, and no other is left to take the request.
        return await sendTo(node, call, repeatable && node !== candidates.at(-1));
      } catch (error) {
        failure = error;
        if (closed || call.cancelWith?.destroyed) break;
        if (error instanceof NotConnected) node.failed(error.message);
        else if (!repeatable) break;
      }
    }
    const reason = `the cluster (LOOKALIKE_UPSTREAM) did not answer: ${withTrustAdvice(messageOf(failure))}`;
    throw new LookalikeError("cluster_unavailable", reason, { cause: failure });
  }

  function close(): void {
    closed = true;
    nodes.close();
    for (const { agent } of lines.values()) agent.destroy();
  }

  return { send, nodes, close };
}
