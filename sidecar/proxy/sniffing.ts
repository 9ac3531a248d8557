/** A client that sniffs would leave for the nodes, and its writes would go unenriched unnoticed. */
import type { IncomingMessage } from "node:http";
import { isIPv6 } from "node:net";
import { jsonIn, member, members, unlessMalformed } from "./json-spans.ts";
import { replace, splice } from "./splice.ts";

export const hostAndPort = (host: string, port: number | undefined): string =>
  `${isIPv6(host) ? `[${host}]` : host}:${port}`;

/** The `host:port` by which the client came, which may be a load balancer's. */
export function addressReached({ headers, socket }: IncomingMessage): string {
  const secure = "encrypted" in socket || /^https\b/i.test(`${headers["x-forwarded-proto"]}`);
  const url = URL.parse(`${secure ? "https" : "http"}://${headers.host ?? ""}`);
  if (!url) return hostAndPort(`${socket.localAddress}`, socket.localPort);
  return `${url.hostname}:${url.port || (secure ? 443 : 80)}`;
}

/** Every node stays in the reply, since Kibana and others read their versions from it. */
export function publishing(address: string, reply: Buffer): Buffer {
  const published = unlessMalformed(() =>
    members(member(jsonIn(reply), "nodes")).flatMap(
      (node) => member(member(node, "http"), "publish_address") ?? [],
    ),
  );
  const edits = published?.map((each) => replace(each, JSON.stringify(address)));
  return splice(reply, edits ?? []);
}
