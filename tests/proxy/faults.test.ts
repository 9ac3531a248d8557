import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import getPort from "get-port";
import { pino } from "pino";
import { expect, it, onTestFinished, vi } from "vitest";
import { Timer } from "../../sidecar/metrics/timer.ts";
import { withoutPrivateFields } from "../../sidecar/profiles/private-fields.ts";
import { PIECE_BYTES } from "../../sidecar/proxy/edited-reply.ts";
import { startProxy } from "../../sidecar/proxy/server.ts";
import { createUpstream } from "../../sidecar/proxy/upstream.ts";
import { createReplyEditor } from "../../sidecar/search/replies.ts";
import { clientFor } from "../integration/support/http.ts";

async function node(handler) {
  const server = createServer({ maxHeaderSize: 64 * 1024 }, handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function proxyTo(...nodes) {
  const upstream = createUpstream(nodes);
  const intercept = (exchange) =>
    exchange.forward(exchange.request.url === "/edited" ? { editReply: withoutPrivateFields } : {});
  const log = pino({ level: "silent" });
  const proxy = await startProxy({
    host: "127.0.0.1",
    port: 0,
    maxBodyBytes: 100,
    upstream,
    intercept,
    onServed: () => {},
    log,
  });
  onTestFinished(() => upstream.close());
  onTestFinished(() => proxy.close());
  return proxy.url;
}

const stopped = async () => `http://127.0.0.1:${await getPort()}`;

it("takes a streamed body to the next node when one is down", async () => {
  const url = await proxyTo(
    await node((request, response) => request.pipe(response)),
    await stopped(),
  );
  for (const body of ["first", "second", "third"]) {
    expect(await (await fetch(url, { method: "POST", body })).text()).toBe(body);
  }
});

it("answers 502 in the cluster's shape when every node is down", async () => {
  const reply = await fetch(await proxyTo(await stopped()));
  expect(reply.status).toBe(502);
  expect((await reply.json()).error.root_cause[0].reason).toMatch(/ECONNREFUSED/);
});

it("never sends a request twice", async () => {
  const dies = vi.fn((request) => request.socket.destroy());
  const url = await proxyTo(await node(dies), await node(dies));
  expect((await fetch(url, { method: "POST", body: "a write" })).status).toBe(502);
  expect(dies).toHaveBeenCalledTimes(1);
});

it("does not pass a reply that was cut short for a whole one", async () => {
  const url = await proxyTo(
    await node((_, response) => response.write("{", () => response.destroy())),
  );
  await expect(fetch(url).then((reply) => reply.text())).rejects.toThrow();
});

it("closes the cluster's connection when the client leaves", async () => {
  const client = new AbortController();
  let closed = false;
  const url = await proxyTo(
    await node((request) => {
      request.socket.on("close", () => {
        closed = true;
      });
      client.abort();
    }),
  );
  await expect(fetch(url, { signal: client.signal })).rejects.toThrow();
  await vi.waitFor(() => expect(closed).toBe(true), 10_000);
});

it("keeps a path prefix, and large repeated headers", async () => {
  const warnings = Array.from({ length: 30 }, (_, at) => `299 - "${`${at}`.repeat(500)}"`);
  const cluster = await node((request, response) =>
    response.setHeader("Warning", warnings).end(request.url),
  );
  const reply = await createUpstream([await proxyTo(`${cluster}/es/`)]).send({
    method: "GET",
    target: "/a/../b",
    headers: [],
  });
  expect(reply.headersDistinct.warning).toEqual(warnings);
  expect(`${(await once(reply, "data"))[0]}`).toBe("/es/a/../b");
});

it("passes end-to-end headers both ways, in order and with repeats, and no others", async () => {
  const sent = [
    ...["Authorization", "ApiKey a", "es-secondary-authorization", "Basic b"],
    ...["es-security-runas-user", "c", "traceparent", "d", "x-elastic-product-origin", "e"],
    ...["Elastic-Api-Version", "f", "Cookie", "g".repeat(20_000), "X-Twice", "1", "X-Twice", "2"],
  ];
  const answered = ["WWW-Authenticate", "Basic", "WWW-Authenticate", "ApiKey", "Retry-After", "1"];
  let seen;
  const cluster = await node((request, response) => {
    seen = request.rawHeaders;
    response.writeHead(429, [...answered, "Content-Length", "1234"]).end();
  });
  const reply = await createUpstream([await proxyTo(cluster)]).send({
    method: "HEAD",
    target: "/",
    headers: [...sent, "TE", "trailers", "Proxy-Authorization", "h"],
  });
  expect(seen).toEqual(["Host", new URL(cluster).host, ...sent, "Connection", "keep-alive"]);
  expect([reply.statusCode, await text(reply)]).toEqual([429, ""]);
  expect(reply.rawHeaders.slice(0, 8)).toEqual([...answered, "Content-Length", "1234"]);
  // Longer than the JavaScript client keeps an idle socket.
  expect(reply.headers["keep-alive"]).toBe("timeout=620");
});

it.each([{}, { "transfer-encoding": "chunked" }])("frames a DELETE's body %j", async (framing) => {
  const call = clientFor(await proxyTo(await node((request, response) => request.pipe(response))));
  expect((await call("DELETE", "/_search/scroll", "an id", framing)).text).toBe("an id");
});

it.each(
  [
    ["_search", /start the path with a slash/],
    ["/i/_search?q=café", /percent-encode/],
    [`/${"a".repeat(70_000)}`, /may take 65536 bytes/],
  ].map(([target, reason]) => ({ target, reason })),
)("explains a request line that Node refuses %#", async ({ target, reason }) => {
  const socket = connect(new URL(await proxyTo(await stopped())).port, "127.0.0.1");
  socket.write(`GET ${target} HTTP/1.1\r\nHost: a\r\n\r\n`);
  const [head, body] = `${(await once(socket, "data"))[0]}`.split("\r\n\r\n");
  socket.destroy();
  expect(head).toMatch(/^HTTP\/1.1 400/);
  expect(JSON.parse(body).error.reason).toMatch(reason);
});

const json = { "content-type": "application/json" };

it.each([0, 1, PIECE_BYTES + 1])("edits a reply that is %i bytes over one piece", async (over) => {
  const hidden = '"lookalike":{"private_v1":{}},';
  const padding = "x".repeat(
    PIECE_BYTES + over - 2 * hidden.length - '{"a":"","b":{"c":1}}'.length,
  );
  const reply = `{${hidden}"a":"${padding}","b":{${hidden}"c":1}}`;
  const url = await proxyTo(await node((_, response) => response.writeHead(200, json).end(reply)));
  const edited = await (await fetch(`${url}/edited`)).text();
  expect(edited.replace(/x+/, (all) => all.length)).toBe(`{"a":"${padding.length}","b":{"c":1}}`);
});

it("cuts the private fields of the largest profile out of a reply that streams", async () => {
  const vector = `[${Array(4096).fill(-0.012345)}]`;
  const slots = Array.from({ length: 8 * 16 * 2 }, (_, at) => `"s${at}":{"vector":${vector}}`);
  const hit = `{"a":1,"lookalike":{"state":"ready","private_v1":{${slots}}}}`;
  const url = await proxyTo(
    await node((_, response) => response.writeHead(200, json).end(`[${hit},${hit}]`)),
  );
  const edited = await (await fetch(`${url}/edited`)).text();
  expect(edited.slice(0, 200)).toBe(`[${Array(2).fill('{"a":1,"lookalike":{"state":"ready"}}')}]`);
});

it.each([1, 3 * PIECE_BYTES])("does not complete an edited reply cut at byte %i", async (at) => {
  const url = await proxyTo(
    await node((_, response) =>
      response.writeHead(200, json).write("{".padEnd(at), () => response.destroy()),
    ),
  );
  await expect(fetch(`${url}/edited`).then((reply) => reply.text())).rejects.toThrow();
});

it("stops a long reply when its client leaves", async () => {
  const closed = vi.fn();
  const url = await proxyTo(
    await node((_, response) =>
      response
        .on("close", closed)
        .writeHead(200, json)
        .write("{".padEnd(3 * PIECE_BYTES)),
    ),
  );
  await (await fetch(`${url}/edited`)).body.cancel();
  await vi.waitFor(() => expect(closed).toHaveBeenCalled(), 10_000);
});

it("does not keep ordinary searches waiting for a lookup that hangs", async () => {
  const recent = vi.fn(() => new Promise(() => {}));
  const editorFor = createReplyEditor(
    { recent, ready: () => undefined },
    { all: () => ["a profile"] },
  );
  for (const name of ["a", "b"])
    expect(await editorFor(name, new Timer())).toBe(withoutPrivateFields);
  expect(recent).toHaveBeenCalledTimes(1);
});
