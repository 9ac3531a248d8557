import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, it } from "vitest";
import { VERSIONS } from "./support/engines.ts";
import { ndjson, ok } from "./support/http.ts";
import { useShop } from "./support/shop.ts";

/** One stored block of under 256 bytes, since Node 20 has no zstd. */
const zstdFrame = (text) => {
  const block = (text.length << 3) | 1;
  const header = [0x28, 0xb5, 0x2f, 0xfd, 0x20, text.length, block & 0xff, block >> 8, 0];
  return Buffer.concat([Buffer.from(header), Buffer.from(text)]);
};

describe.each(VERSIONS)("ordinary requests on %s", (version) => {
  const shop = useShop(version, { LOOKALIKE_MAX_BODY_MB: "1" });
  const document =
    '{"big": 9223372036854775807, /* note */ "float": 10.0, "lookalike": {"a": null}}';

  beforeAll(async () => {
    await shop.profile("plain-covered", { images: ["image"] });
    await ok(shop.call("PUT", "/plain-covered"));
    await ok(shop.call("PUT", "/plain/_doc/1?refresh", document));
  });

  it.each([
    ["GET", "/plain/_doc/1"],
    ["GET", "/plain/_doc/1", undefined, { "accept-encoding": "gzip" }],
    ["GET", "/plain/_doc/1?format=yaml"],
    ["HEAD", "/plain/_doc/1"],
    ["HEAD", "/plain/_doc/absent"],
    ["GET", "/plain/_count", { query: { match_none: {} } }],
    ["GET", "/plain/_count", { query: { match_none: {} } }, { "transfer-encoding": "chunked" }],
    [
      "POST",
      "/plain/_count",
      gzipSync('{"query":{"match_none":{}}}'),
      { "content-encoding": "gzip" },
    ],
    ["POST", "/plain/_count", "query:\n  match_none: {}\n", { "content-type": "application/yaml" }],
    ["POST", "/plain/_count", "{}", { expect: "100-continue", "x-opaque-id": "mine" }],
    [
      "POST",
      "/plai*/_search?filter_path=hits",
      '{"sort":"big","search_after":[-9223372036854775808]}',
    ],
    ["POST", "/plain-covered/_search", '{"query": {"lookalike": '],
    ["POST", "/plain-covered/_search?nonsense"],
    ["PUT", "/plain-covered/_doc/1", '{"image": "a", "image": "b"'],
    ["GET", "/_cat/indices/plain?h=index", undefined, { accept: "application/json" }],
    ["GET", "/100%/_doc/1"],
    ["PATCH", "/plain/_doc/1"],
    ["GET", "/_template/_lookalike"],
    ["GET", "/plain/%5Fcount"],
    ["HEAD", "/"],
    ["GET", "/plain/_count", undefined, { accept: "image/png" }],
    ["GET", "/plain/_count?source_content_type=application/json&source=%7B%7D"],
    ["POST", "/plain-covered/_count", "not gzip", { "content-encoding": "compress" }],
    // OpenSearch inflates this, and hangs up on what is no zstd. Elasticsearch reads it as it is.
    [
      "POST",
      "/plain-covered/_count",
      zstdFrame('{"query":{"match_none":{}}}'),
      { "content-encoding": "zstd" },
    ],
    ["POST", "/plain-covered/_count", Buffer.from('{"query":{"match":{"a":"\xff"}}}', "latin1")],
    ["POST", "/plain-covered/_count", '{"query":{"match_all":{}},"query":{"match_all":{}}}'],
  ])("get the cluster's own reply: %s %s", async (...request) => {
    const [through, direct] = [await shop.call(...request), await shop.direct(...request)];
    const { date, connection, "keep-alive": keepAlive, ...headers } = through.headers;
    const framing = { "content-length": undefined, "transfer-encoding": undefined };
    expect(through.status).toBe(direct.status);
    expect(through.bytes).toEqual(direct.bytes);
    expect({ ...headers, ...framing }).toEqual({ ...direct.headers, ...framing });
  });

  it("stores the very bytes that were sent", async () => {
    expect((await shop.direct("GET", "/plain/_source/1")).text).toBe(document);
  });

  it.each(["..", "_search", "_lookalike", "a%2Bb", "%2E%2E", "a\\b", "x+y%2Fz"])(
    "treats %s as an id",
    async (id) => {
      const path = `/plain-covered/_doc/${id}`;
      expect((await shop.call("POST", path, { n: 1 })).body._id).toBe(decodeURIComponent(id));
      expect((await shop.call("DELETE", path)).body.result).toBe("deleted");
    },
  );

  it("refuses a body over the limit, inflated or not, and goes on serving", async () => {
    const body = ndjson({ index: {} }, { text: "x".repeat(2 ** 20) });
    for (const request of [[body], [gzipSync(body), { "content-encoding": "gzip" }]]) {
      const reply = await shop.call("POST", "/plain-covered/_bulk", ...request);
      expect([reply.status, reply.body.error.reason]).toEqual([
        413,
        expect.stringMatching(/MAX_BODY_MB/),
      ]);
    }
    expect((await shop.call("GET", "/plain/_count")).body.count).toBe(1);
  });
});
