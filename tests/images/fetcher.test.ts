import { once } from "node:events";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createImageFetcher } from "../../sidecar/images/fetcher.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { loopbackServer } from "./loopback-server.ts";

const servePhoto = (_request, response) => response.end("photo");
const toLoopback = (_name, _options, callback) =>
  callback(null, [{ address: "127.0.0.1", family: 4 }]);

function fetcherFor(privateHosts, limits = {}, lookup = toLoopback) {
  const settings = { ...readSettings({}).images, privateHosts, ...limits };
  const fetcher = createImageFetcher(settings, { lookup });
  onTestFinished(() => fetcher.close());
  return {
    fetcher,
    text: async (url) => String((await fetcher.fetch(url)).bytes),
    failure: (url, options?) =>
      fetcher.fetch(url, undefined, options).catch(({ code, message }) => `${code}: ${message}`),
  };
}

async function listedHost(handler, limits = {}) {
  const server = await loopbackServer(handler);
  return { ...server, ...fetcherFor([server.host], limits) };
}

describe("addresses", () => {
  test.each([
    ...["127.0.0.1", "127.0.0.1.", "2130706433", "0x7f.1", "0177.0.0.1", "127.1", "user@127.0.0.1"],
    ...["[::ffff:127.0.0.1]", "[::ffff:7f00:1]", "shop.example", "shop.example.", "localhost"],
  ])("an unlisted loopback server written as %s gets no connection", async (name) => {
    const { port, seen } = await loopbackServer(servePhoto);
    for (const scheme of ["http", "https"]) {
      expect(await fetcherFor([]).failure(`${scheme}://${name}:${port}/`)).toMatch(
        new RegExp(`^image_address_refused: .*:${port} to LOOKALIKE_PRIVATE_IMAGE_HOSTS$`),
      );
    }
    expect(seen.connections).toBe(0);
  });

  test("a listed name is fetched whatever its case, and does not list its address", async () => {
    const { port, url } = await loopbackServer(servePhoto);
    const { text, failure } = fetcherFor([`Shop.Example:${port}`]);
    expect(await text(`http://SHOP.example:${port}/`)).toBe("photo");
    expect(await failure(url)).toMatch(/^image_address_refused/);
  });

  test("a listed host cannot redirect to an unlisted port", async () => {
    const inner = await loopbackServer(servePhoto);
    const { url, failure } = await listedHost((_request, response) =>
      response.writeHead(302, { location: inner.url }).end(),
    );
    expect(await failure(url)).toContain(`image_address_refused: ${inner.host} is not`);
    expect(inner.seen.connections).toBe(0);
  });

  test("a name is resolved once for a connection, and no record of several slips through", async () => {
    const { port, seen } = await loopbackServer(servePhoto);
    const records = [
      { address: "::ffff:127.0.0.1", family: 6 },
      { address: "127.0.0.1", family: 4 },
    ];
    const lookup = vi.fn((_name, _options, callback) => callback(null, records));
    const failure = await fetcherFor([], {}, lookup).failure(`http://shop.example:${port}/`);
    expect(failure).toMatch(/^image_address_refused/);
    expect([lookup.mock.calls.length, seen.connections]).toEqual([1, 0]);
  });

  test("a proxy in the environment is not used", async () => {
    const proxy = await loopbackServer(servePhoto);
    for (const name of ["http_proxy", "HTTP_PROXY", "ALL_PROXY"]) vi.stubEnv(name, proxy.url);
    for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
    onTestFinished(() => vi.unstubAllEnvs());
    const { url, text } = await listedHost(servePhoto);
    expect(await text(url)).toBe("photo");
    expect(proxy.seen.connections).toBe(0);
  });
});

describe("URLs", () => {
  test.each([
    ["/red dress.jpg?v=a b", "/red%20dress.jpg?v=a%20b"],
    ["/été.jpg", "/%C3%A9t%C3%A9.jpg"],
    ["/50%25%20off.jpg#top", "/50%25%20off.jpg"],
  ])("%s is requested as %s, directly and as a redirect", async (path, expected) => {
    const { url, text } = await listedHost((request, response) => {
      const location = Buffer.from(path).toString("latin1");
      if (request.url === "/moved") response.writeHead(301, { location });
      response.end(Buffer.from(request.url));
    });
    expect(await text(`\u00a0 ${url}${path} \n`)).toBe(expected);
    expect(await text(`${url}/moved`)).toBe(expected);
  });

  test("a protocol-relative URL speaks TLS", async () => {
    const { host, failure } = await listedHost(servePhoto);
    expect(await failure(`//${host}/a.jpg`)).toContain("TLS handshake failed");
  });

  test.each(["", "a.jpg", "/a.jpg", "file:///a.jpg", "data:image/png;base64,AA", "http://"])(
    "%j is not an image URL",
    async (url) => expect(await fetcherFor([]).failure(url)).toMatch(/^image_url_invalid/),
  );

  test("a redirect to another scheme is refused", async () => {
    const { url, host, failure } = await listedHost((_request, response) =>
      response.writeHead(302, { location: "data:,photo" }).end(),
    );
    expect(await failure(url)).toContain(`image_url_invalid: ${host} redirects`);
  });

  test("credentials are not sent, and secrets stay out of the message", async () => {
    const { host, seen, failure } = await listedHost((_request, response) =>
      response.writeHead(404, "trace 8812").end("gone"),
    );
    expect(await failure(`http://user:secret@${host}/a.jpg?token=secret`)).toBe(
      `image_fetch_failed: ${host} answered HTTP 404 Not Found for the image`,
    );
    const { authorization, accept, "user-agent": agent } = seen.requests[0].headers;
    expect(authorization).toBeUndefined();
    expect(`${agent} ${accept}`).toMatch(/^Lookalike.* image\/jpeg/);
  });
});

describe("limits", () => {
  test("redirects are followed up to the limit", async () => {
    const countDown = (request, response) => {
      const left = Number(request.url.slice(1));
      if (left > 0) response.writeHead(307, { location: `${left - 1}` });
      response.end("photo");
    };
    const { url, text, failure } = await listedHost(countDown, { maxRedirects: 2 });
    expect(await text(`${url}/2`)).toBe("photo");
    expect(await failure(`${url}/3`)).toContain(
      "more than 2 times (LOOKALIKE_MAX_IMAGE_REDIRECTS)",
    );
  });

  test.each([
    ["with a length", (response, body) => response.end(body)],
    ["in chunks", (response, body) => response.write(body, () => response.end())],
    [
      "compressed",
      (response, body) => response.setHeader("content-encoding", "gzip").end(gzipSync(body)),
    ],
  ])("a body sent %s may reach the byte limit but not pass it", async (_how, send) => {
    const { url, text, failure } = await listedHost(
      (request, response) => send(response, "x".repeat(Number(request.url.slice(1)))),
      { maxBytes: 2 ** 19 },
    );
    expect(await text(`${url}/${2 ** 19}`)).toHaveLength(2 ** 19);
    expect(await failure(`${url}/${2 ** 19 + 1}`)).toMatch(
      /^image_too_large: .* 0.5 MB \(LOOKALIKE_MAX_IMAGE_MB\)/,
    );
  });

  test.each([
    ["plain", {}, Buffer.alloc(2 ** 16)],
    ["compressed", { "content-encoding": "gzip" }, gzipSync(Buffer.alloc(2 ** 24))],
  ])("an endless %s body ends at the limit", async (_how, headers, part) => {
    let closed: Promise<unknown> | undefined;
    const { url, failure } = await listedHost(
      (_request, response) => {
        closed = once(response, "close");
        const send = (error?) =>
          error || response.write(part, (failed) => setImmediate(send, failed));
        response.writeHead(200, headers);
        send();
      },
      { maxBytes: 2 ** 20 },
    );
    expect(await failure(url)).toMatch(/^image_too_large/);
    await closed;
  });

  test.each([
    ["br", brotliCompressSync("photo")],
    ["gzip, gzip", gzipSync(gzipSync("photo"))],
  ])("the encoding %j is refused", async (encoding, body) => {
    const { url, failure } = await listedHost((_request, response) =>
      response.setHeader("content-encoding", encoding).end(body),
    );
    expect(await failure(url)).toContain("other than one layer of gzip");
  });

  test("a declared length over the limit is refused unread, and the connection is dropped", async () => {
    let closed: Promise<unknown> | undefined;
    const { url, failure } = await listedHost((_request, response) => {
      closed = once(response, "close");
      response.writeHead(200, { "content-length": 1e9 }).flushHeaders();
    });
    expect(await failure(url)).toMatch(/^image_too_large/);
    await closed;
  });

  test.each([
    ["silence", () => {}],
    [
      "a trickle",
      (_request, response) => {
        const timer = setInterval(() => response.write("x"), 20);
        response.on("close", () => clearInterval(timer));
      },
    ],
    [
      "slow redirects",
      (_request, response) =>
        setTimeout(() => response.writeHead(302, { location: "/" }).end(), 90),
    ],
  ])("one deadline ends %s", async (_what, handler) => {
    const { url, failure } = await listedHost(handler, { timeoutMs: 200 });
    expect(await failure(url)).toMatch(/^image_timeout: .* 0.2 s \(LOOKALIKE_IMAGE_TIMEOUT/);
  });

  test("the deadline covers a DNS server that never answers", async () => {
    const { failure } = fetcherFor([], { timeoutMs: 50 }, () => {});
    expect(await failure("http://shop.example/")).toMatch(/^image_timeout/);
  });
});

describe("a protected store's headers", () => {
  const read = (text) => readSettings({ LOOKALIKE_IMAGE_HEADERS: text }).images.storeHeaders;
  const bound = (origin, headers = { "X-Key": "k" }) =>
    JSON.stringify({ [origin]: { profiles: ["shop"], headers } });
  const keysAt = ({ seen }) => seen.requests.map(({ headers }) => headers["x-key"]);
  const redirecting = (request, response) => {
    const location = new URL(request.url, "http://base.invalid").searchParams.get("to");
    response.writeHead(location ? 302 : 200, location ? { location } : {}).end("photo");
  };
  const via = (...urls) => urls.reduceRight((to, url) => `${url}/?${new URLSearchParams({ to })}`);

  test("go to its origin, and never on or back from another", async () => {
    const [store, other] = [await loopbackServer(redirecting), await loopbackServer(redirecting)];
    const storeHeaders = read(bound(store.url));
    const alias = `shop.example:${store.port}`;
    const { fetcher } = fetcherFor([store.host, other.host, alias], { storeHeaders });
    const text = (url) => fetcher.fetch(url, undefined, { profile: "shop" });
    await text(via(store.url, store.url, other.url, store.url));
    await text(via(other.url, store.url));
    await text(`http://${alias}/`);
    await text(`http://${store.host}@${other.host}/`);
    expect(keysAt(store)).toEqual(["k", "k", undefined, undefined, undefined]);
    expect(keysAt(other)).toEqual([undefined, undefined, undefined]);
  });

  test("do not go in the clear when they are for https", async () => {
    const store = await loopbackServer(servePhoto);
    const storeHeaders = read(bound(`https://${store.host}`));
    const { fetcher } = fetcherFor([store.host], { storeHeaders });
    await fetcher.fetch(store.url, undefined, { profile: "shop" });
    expect(keysAt(store)).toEqual([undefined]);
  });

  test.each([
    [{ profile: "shop" }, "k"],
    [{ forAdmin: true }, "k"],
    [{ profile: "Shop" }, undefined],
    [{ profile: "shop-2" }, undefined],
    [{}, undefined],
  ])("for %j are %s", async (options, key) => {
    const store = await loopbackServer(servePhoto);
    const { fetcher } = fetcherFor([store.host], { storeHeaders: read(bound(store.url)) });
    await fetcher.fetch(store.url, undefined, options);
    expect(keysAt(store)).toEqual([key]);
  });

  test("are found under any spelling of the origin", () => {
    expect(read(bound("HTTPS://Store.Example:443/"))).toEqual(
      new Map([["https://store.example", { profiles: ["shop"], headers: { "x-key": "k" } }]]),
    );
  });

  test.each([
    "https://store.example=X-Key: hunter2",
    ...["store.example", "https://*.example", "https://store.example/bucket"].map((origin) =>
      bound(origin, { "X-Key": "hunter2" }),
    ),
    bound("https://user:hunter2@store.example"),
    ...[
      "X-Key: hunter2",
      { "X-Key: hunter2": "k" },
      { "X-Key": "hunter2\r\nX: y" },
      { Host: "hunter2" },
    ].map((headers) => bound("https://store.example", headers)),
    '{"https://store.example": {"X-Key": "hunter2"}}',
    '{"https://store.example": {"headers": {"X-Key": "hunter2"}}}',
    '{"https://store.example": {"profiles": [], "headers": {"X-Key": "hunter2"}}}',
    '{"https://store.example": {"profiles": ["*"], "headers": {"X-Key": "hunter2"}}}',
  ])("%s is refused without being quoted", (text) => {
    expect(() => read(text)).toThrow(/^LOOKALIKE_IMAGE_HEADERS: expected JSON(?!.*hunter2)/s);
  });
});

describe("broken hosts", () => {
  test.each([
    ["closed early", (socket) => socket.destroy()],
    ["closed early", (socket) => socket.end("HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf")],
    ["not valid HTTP", (socket) => socket.end("hello\r\n\r\n")],
  ])("the message says: %s", async (reason, misbehave) => {
    const { url, failure } = await listedHost((request) => misbehave(request.socket));
    expect(await failure(url)).toMatch(new RegExp(`^image_fetch_failed: .*${reason}$`));
  });

  const unknown = (_name, _options, callback) =>
    callback(Object.assign(new Error("getaddrinfo"), { code: "ENOTFOUND" }));

  test("a search cannot tell a private name from one that does not resolve", async () => {
    const told = (lookup) =>
      fetcherFor([], {}, lookup).failure("https://shop.example/a.jpg", { anonymous: true });
    expect(await told(unknown)).toMatch(/not a public address, or does not resolve/);
    expect(await told(toLoopback)).toBe(await told(unknown));
  });

  test("a name that does not resolve is named", async () => {
    expect(await fetcherFor([], {}, unknown).failure("https://shop.example/a.jpg")).toBe(
      "image_fetch_failed: Could not fetch the image from shop.example: the name does not resolve",
    );
  });
});
