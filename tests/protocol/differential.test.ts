import { deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { VERSIONS } from "../integration/support/engines.ts";
import { ok } from "../integration/support/http.ts";
import { useShop } from "../integration/support/shop.ts";
import { fuzzing } from "../proxy/fuzzing.ts";
import { LIVE, sequences } from "./differential-requests.ts";

const REQUESTS_A_SEQUENCE = 60;
const { numRuns, seed } = fuzzing(4);

const ENCODERS = {
  gzip: gzipSync,
  deflate: deflateSync,
  // Stored plainly, or the two sides' index names would decide how much of it can be read.
  broken: (bytes) => gzipSync(bytes, { level: 0 }).subarray(0, 20),
};
const TOKENS = /"(?:[^"\\]|\\.)*"|\/\*.*?\*\/|\/\/[^\r\n]*|-?\d[\d.eE+-]*|\ufeff/gs;

/** Not the sidecar's reader. Whole numbers become text, so that none is rounded and 10 is not 10.0. */
function parsed(text) {
  const plain = text.replace(TOKENS, (token) => {
    if (/^[/\ufeff]/.test(token)) return " ";
    return /^-?\d+$/.test(token) ? `"whole ${token}"` : token;
  });
  return plain.trim() ? JSON.parse(plain) : undefined;
}

/** Without timings and the public fields. A private field stays, and so fails the comparison. */
function comparable(value) {
  // The parser's errors quote the document and count its columns, the added field included.
  if (typeof value === "string") return value.replace(/\[\d+:\d+\]|at \[Source: .*/gs, "");
  if (typeof value !== "object" || value === null) return value;
  // 9.2 reads a source once more where the index has vectors, and so words a syntax error otherwise.
  if (value.type === "document_parsing_exception" && !/Preview.*number/.test(value.reason))
    return value.type;
  if (Array.isArray(value)) return value.map((each) => comparable(each));
  const isPublic = (inner) =>
    Object.keys(inner).every((name) => /^(state|error|color)$/.test(name));
  const kept = Object.entries(value).filter(([name, inner]) =>
    name === "lookalike" && inner?.state ? !isPublic(inner) : !/^(took|index_uuid)$/.test(name),
  );
  return Object.fromEntries(kept.map(([name, inner]) => [name, comparable(inner)]));
}

/** One of the two ways to the engine, with indices of its own. Their names are equally long. */
function sideOf(call, prefix, host) {
  const filled = (text) => text.replaceAll("@@", prefix).replaceAll("@host", host);
  const neutral = (text = "") =>
    text
      .replaceAll(prefix, "@@")
      .replaceAll(host, "@host")
      .replace(/(?<=_id":"|_doc\/|id ')[\w-]{20}(?![\w-])/g, "generated");

  return async ({ method, path, body, type, encoding, chunked, acceptsGzip }) => {
    const headers = acceptsGzip ? { "accept-encoding": "gzip" } : {};
    let bytes;
    if (body !== undefined) {
      const invalid = Buffer.from(filled(body)).toString("latin1").replace("@invalid", "\xff\xfe");
      bytes = Buffer.from(invalid, "latin1");
      if (type) headers["content-type"] = type;
      if (chunked) headers["transfer-encoding"] = "chunked";
      if (encoding) headers["content-encoding"] = encoding.replace("broken", "gzip");
      if (encoding) bytes = ENCODERS[encoding](bytes);
    }
    const reply = await call(method, filled(path), bytes, headers);
    return {
      status: reply.status,
      headers: ["content-type", "location", "warning"].map((name) => neutral(reply.headers[name])),
      body: parsed(neutral(reply.text)),
    };
  };
}

/** What the state must be, from the stored images alone. */
function stateOf(source) {
  const gallery = [source.gallery ?? []].flat().map((each) => each.url);
  const urls = [source.image, source["gallery.url"], gallery].flat(5).filter(Boolean);
  if (urls.length === 0) return undefined;
  return urls.every((url) => LIVE.includes(url)) ? "ready" : "failed";
}

describe.each(VERSIONS)("the same requests, directly and through the sidecar, on %s", (version) => {
  // The repair would move sequence numbers.
  const shop = useShop(version, { LOOKALIKE_REPAIR_SECONDS: "0" });
  const tally = { requests: 0, refused: 0, noops: 0, enriched: 0 };

  beforeAll(async () => {
    // Or the first product may be left to the worker, whose write would count.
    await shop.sidecar.embedder.ready();
    const template = {
      index_patterns: ["diff-*"],
      settings: { number_of_replicas: 0, refresh_interval: -1, "translog.durability": "async" },
      mappings: {
        properties: {
          image: { type: "keyword", ignore_above: 100 },
          price: { type: "double" },
          big: { type: "long" },
          title: { type: "text" },
          gallery: { properties: { url: { type: "keyword" }, n: { type: "long" } } },
          2: { type: "object", enabled: false },
        },
      },
    };
    await ok(shop.direct("PUT", "/_template/differential", template));
    const indices = ["diff-side-*-a", "diff-side-*-b"];
    await shop.profile("differential", { indices, images: ["image", "gallery.url"], slots: 9 });
    return () => console.info(`seed ${seed}, ${numRuns} sequences: ${JSON.stringify(tally)}`);
  });

  // fast-check only draws them: shrinking would take a pair of fresh indices for each try.
  const drawn = fc.sample(sequences(REQUESTS_A_SEQUENCE), { numRuns, seed });
  it.each(drawn.map((_, run) => run))(
    "get the same replies and leave the same data: %i",
    async (run) => {
      const [prefix, twin] = [`diff-side-${run}`, `diff-twin-${run}`];
      const through = sideOf(shop.call, prefix, shop.images.host);
      const direct = sideOf(shop.direct, twin, shop.images.host);
      const stored = sideOf(shop.direct, prefix, shop.images.host);

      async function compare(request) {
        if (request.refreshed)
          await compare({ method: "POST", path: `/${request.refreshed}/_refresh` });
        const [actual, expected] = await Promise.all([through(request), direct(request)]);
        expect(comparable(actual), JSON.stringify(request).slice(0, 2000)).toEqual(
          comparable(expected),
        );
        return actual;
      }

      const creation = { aliases: { "@@-alias": {} }, settings: { number_of_shards: 2 } };
      await compare({ method: "PUT", path: "/@@-a", body: JSON.stringify(creation) });
      for (const name of ["b", "plain"])
        await compare({
          method: "PUT",
          path: `/@@-${name}/_doc/1`,
          body: `{"image":"${LIVE[0]}"}`,
        });
      for (const request of drawn[run]) {
        const { status, body } = await compare(request);
        tally.requests++;
        tally.refused += Number(status === 400);
        tally.noops += JSON.stringify(body ?? "").split('"noop"').length - 1;
      }

      for (const name of ["a", "b", "plain"]) {
        const all = { sort: "_seq_no", size: 1000, version: true, seq_no_primary_term: true };
        const search = { method: "POST", path: `/@@-${name}/_search`, body: JSON.stringify(all) };
        await compare({ ...search, refreshed: `@@-${name}` });
        const [{ body: held }, { body: expected }] = [await stored(search), await direct(search)];
        const own = held.hits.hits.map(({ _source: { lookalike, ...source }, ...hit }) => {
          expect(lookalike?.state ?? undefined, JSON.stringify(source)).toBe(
            name === "plain" ? undefined : stateOf(source),
          );
          tally.enriched += Number(Boolean(lookalike?.state));
          return { ...hit, _source: source };
        });
        expect(own).toEqual(expected.hits.hits);
      }
      const names = [prefix, twin].flatMap((each) =>
        ["a", "b", "plain"].map((name) => `${each}-${name}`),
      );
      await ok(shop.direct("DELETE", `/${names}`));
    },
  );
});
