import { once } from "node:events";
import { gzipSync } from "node:zlib";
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
    text: async (url) => String((await fetcher.fetch(url)).bytes),
    failure: (url) => fetcher.fetch(url).catch(({ code, message }) => `${code}: ${message}`),
  };
}

async function listedHost(handler, limits = {}) {
  const server = await loopbackServer(handler);
  return { ...server, ...fetcherFor([server.host], limits) };
}

describe("addresses", () => {
  test.each(["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "shop.example"])(
    "an unlisted loopback server written as %s gets no connection",
    async (name) => {
      const { port, seen } = await loopbackServer(servePhoto);
      for (const scheme of ["http", "https"]) {
        expect(await fetcherFor([]).failure(`${scheme}://${name}:${port}/`)).toMatch(
          new RegExp(`^image_address_refused: .*:${port} to LOOKALIKE_PRIVATE_IMAGE_HOSTS$`),
        );
      }
      expect(seen.connections).toBe(0);
    },
  );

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

  test("a proxy in the environment is not used", async () => {
    const proxy = await loopbackServer(servePhoto);
    vi.stubEnv("http_proxy", proxy.url);
    vi.stubEnv("no_proxy", "");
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

describe("broken hosts", () => {
  test.each([
    ["closed early", (socket) => socket.destroy()],
    ["closed early", (socket) => socket.end("HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf")],
    ["not valid HTTP", (socket) => socket.end("hello\r\n\r\n")],
  ])("the message says: %s", async (reason, misbehave) => {
    const { url, failure } = await listedHost((request) => misbehave(request.socket));
    expect(await failure(url)).toMatch(new RegExp(`^image_fetch_failed: .*${reason}$`));
  });

  test("a name that does not resolve is named", async () => {
    const unknown = (_name, _options, callback) =>
      callback(Object.assign(new Error("getaddrinfo"), { code: "ENOTFOUND" }));
    expect(await fetcherFor([], {}, unknown).failure("https://shop.example/a.jpg")).toBe(
      "image_fetch_failed: Could not fetch the image from shop.example: the name does not resolve",
    );
  });
});
