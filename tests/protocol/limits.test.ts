import { once } from "node:events";
import { request } from "node:http";
import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { VERSIONS } from "../integration/support/engines.ts";
import { ndjson, ok } from "../integration/support/http.ts";
import { useShop } from "../integration/support/shop.ts";
import { load } from "../integration/support/vectors.ts";
import { clause, ownVectors, products, refusal, stock } from "./shelf.ts";

const MB = 2 ** 20;
const query = JSON.stringify(clause);
const nested = (depth, inner) => `${'{"bool":{"must":'.repeat(depth)}${inner}${"}}".repeat(depth)}`;

describe.each(VERSIONS)("limits on %s", (version) => {
  const shop = useShop(version, { LOOKALIKE_MAX_BODY_MB: "4", LOOKALIKE_MAX_BUFFERED_MB: "6" });
  const search = (body, headers) => shop.call("POST", "/limits/_search", body, headers);
  const multiSearch = (body, index = "limits") => shop.call("POST", `/${index}/_msearch`, body);

  beforeAll(async () => {
    await shop.profile("limits", { indices: ["limits", "limits-*"], ...ownVectors });
    await stock(shop, "limits");
  });

  it.each(
    [
      ["of a stated length", " ".repeat(4 * MB + 1), {}],
      ["in chunks", " ".repeat(4 * MB + 1), { "transfer-encoding": "chunked" }],
      [
        "that inflates",
        Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(10 * MB)))),
        { "content-encoding": "gzip" },
      ],
    ].map(([name, body, headers]) => ({ name, body, headers })),
  )("refuses too large a search $name", async ({ body, headers }) => {
    const reply = await search(body, { ...headers, "x-opaque-id": "mine" });
    expect(refusal(reply)).toMatch(/^413 .*LOOKALIKE_MAX_BODY_MB/);
    expect(reply.headers["x-opaque-id"]).toBe("mine");
  });

  it("answers 429 to large bodies while others fill the memory, and still serves small ones", async () => {
    const headers = { "content-type": "application/json", "content-length": 3 * MB };
    const slow = [0, 1].map(() => {
      const upload = request(`${shop.sidecar.url}/limits/_count`, { method: "POST", headers });
      upload.on("error", () => {}).write("{}".padEnd(2.5 * MB));
      return upload;
    });
    const large = "{}".padEnd(2 * MB);
    const overloaded = /^429 lookalike_overloaded .*LOOKALIKE_MAX_BUFFERED_MB/;
    // Until both have arrived, this one would compete with them.
    await vi.waitUntil(() => slow.every(({ writableLength }) => writableLength === 0), 30_000);
    await ok(search({ query: clause }));
    expect(refusal(await search(large))).toMatch(overloaded);
    expect(refusal(await search(gzipSync(large), { "content-encoding": "gzip" }))).toMatch(
      overloaded,
    );
    expect(refusal(await shop.call("POST", "/limits/_bulk", `${large}\n`))).toMatch(overloaded);
    expect(refusal(await shop.call("POST", "/limits/_lookalike/analyze", large))).toMatch(
      overloaded,
    );

    // One leaves and one ends. Both give their share back.
    slow[0].destroy();
    const [reply] = await once(slow[1].end(" ".repeat(0.5 * MB)), "response");
    expect(reply.resume().statusCode).toBe(200);
    await vi.waitFor(() => Promise.all([ok(search(large)), ok(search(large))]), 30_000);
  });

  it("refuses deep nesting, and leaves that of other searches to the cluster", async () => {
    await ok(search(`{"query":${nested(12, query)}}`));
    expect(refusal(await search(`{"query":${nested(61, query)}}`))).toMatch(
      /^400 .*nested over 60/,
    );
    for (const body of [nested(100_000, query), nested(61, '{"match":{"title":"wrapper"}}')]) {
      const reply = await search(`{"query":${body}}`);
      expect([reply.status, reply.body.error.type]).toEqual([
        400,
        expect.not.stringMatching(/lookalike/),
      ]);
    }
  });

  it("refuses too many clauses, however many filters they would each take", async () => {
    const must = (count) =>
      `[${Array(count).fill(query)},${Array(count).fill('{"match_all":{}}')}]`;
    await ok(search(`{"query":${nested(1, must(16))}}`));
    for (const count of [17, 15_000]) {
      const reply = await search(`{"query":${nested(1, must(count))}}`);
      expect(refusal(reply)).toMatch(/^400 .*over 16 times/);
    }
  });

  it("refuses a million values beside a clause", async () => {
    const reply = await search(`{"query":${nested(1, `[${query}${",{}".repeat(1e6)}]`)}}`);
    expect(refusal(reply)).toMatch(/^400 .*over 1000000 values/);
  });

  it("limits the searches of a multi-search only when it holds a clause", async () => {
    const many = "{}\n{}\n".repeat(10_000);
    const reply = await multiSearch(many + ndjson({}, { query: clause }));
    expect(refusal(reply)).toMatch(/^413 .*at most 10000 searches/);
    const ordinary = await multiSearch(`${many}{}\n{"nonsense":1}\n`);
    expect(refusal(ordinary)).toMatch(/^400 parsing_exception/);
  });

  it("limits what a multi-search grows to", async () => {
    const long = products.map((product) => ({ ...product, id: product.id.padEnd(500, "-") }));
    await load(shop.call, "limits-long", long);
    const should = Array(16).fill({ lookalike: { ...clause.lookalike, k: 40 } });
    const reply = await multiSearch(
      ndjson({}, { query: { bool: { should } } }).repeat(20),
      "limits-long",
    );
    expect(refusal(reply)).toMatch(/^413 .*once rewritten/);
  });

  describe("a reply of 10 MB", () => {
    const mappings = { properties: { text: { type: "object", enabled: false } } };
    const text = "é".repeat(MB / 8);

    beforeAll(async () => {
      await ok(shop.call("PUT", "/limits-large", { mappings }));
      for (const from of [0, 10, 20, 30]) {
        const some = products.slice(from, from + 10).map((product) => ({ ...product, text }));
        await load(shop.call, "limits-large", some);
      }
    });

    it.each(["identity", "gzip"])("is edited in pieces, as %s", async (encoding) => {
      const accept = { "accept-encoding": encoding };
      const reply = await ok(shop.call("GET", "/limits-large/_search?size=40", undefined, accept));
      expect(reply.headers["content-encoding"] ?? "identity").toBe(encoding);
      expect(
        reply.body.hits.hits.map(({ _source }) => [_source.text === text, _source.lookalike]),
      ).toEqual(Array(40).fill([true, { state: "ready" }]));
    });

    it("is refused when it must be edited whole", async () => {
      const lines = ndjson({}, { size: 40 }, {}, { query: { lookalike: {} } });
      expect(refusal(await multiSearch(lines, "limits-large"))).toMatch(/^413 .*ask for less/);
    });
  });
});
