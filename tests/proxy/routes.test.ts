import fc from "fast-check";
import { expect, it } from "vitest";
import { matchRoute, parametersOf } from "../../sidecar/proxy/routes.ts";

it.each([
  ["POST /i/_doc/_search", { kind: "write", action: "index", index: "i", id: "_search" }],
  ["PUT /a%2Cb/_create/x+y%2Fz/", { kind: "write", action: "create", index: "a,b", id: "x+y/z" }],
  ["POST /100%/_doc?refresh", { kind: "write", action: "create", index: "100%" }],
  ["DELETE /i/_doc/..", { kind: "write", action: "delete", index: "i", id: ".." }],
  ["GET /_all/_search/", { kind: "search", index: "_all" }],
  ["GET //_search", { kind: "search" }],
  ["POST /_bulk?index=a&index=b%2Bc", { kind: "bulk", index: "b+c" }],
  ["GET /_count?index=", { kind: "count" }],
  ["GET /i/_search?index=other", { kind: "search", index: "i" }],
  ["GET //_search?index=other", { kind: "search" }],
  ["POST /_doc?index=i", { kind: "other" }],
  ["POST /i/_doc?id=1", { kind: "write", action: "create", index: "i", id: "1" }],
  ["POST /i/_doc?id=1&op_type=index", { kind: "write", action: "index", index: "i", id: "1" }],
  ["PUT /i/_doc/1?id=2", { kind: "write", action: "index", index: "i", id: "1" }],
  ["GET /i/%5Fcount", { kind: "other" }],
  ["GET /_alias/_lookalike", { kind: "other" }],
  ["GET /_nodes/_all/http", { kind: "nodes" }],
  ["GET /_nodes/n1/stats/http", { kind: "other" }],
  ["POST /_snapshot/r/s/_restore", { kind: "topology" }],
  ["GET /", { kind: "other" }],
])("matches %s by position", (line, route) => {
  expect(matchRoute(...line.split(" "))).toEqual(route);
});

it("reads parameters as the cluster does", () => {
  const parameters = parametersOf("/i?size=1;refresh&size=2&q=a+b%3Bc#size=3");
  expect(Object.fromEntries(parameters)).toEqual({ size: "2", refresh: "", q: "a b;c" });
});

/** Routes as the cluster's API lists them, and what each is to the sidecar. */
const TABLE = [
  ["PUT POST", "/{index}/_doc/{id}", "write", { action: "index" }],
  ["POST", "/{index}/_doc", "write", { action: "create" }],
  ["PUT POST", "/{index}/_create/{id}", "write", { action: "create" }],
  ["POST", "/{index}/_update/{id}", "write", { action: "update" }],
  ["DELETE", "/{index}/_doc/{id}", "write", { action: "delete" }],
  ["PUT POST", "/_bulk /{index}/_bulk", "bulk"],
  ["GET POST", "/_search /{index}/_search /_async_search /{index}/_async_search", "search"],
  ["GET POST", "/_msearch /{index}/_msearch", "msearch"],
  ["GET POST", "/_count /{index}/_count /_validate/query /{index}/_validate/query", "count"],
  ["POST", "/{index}/_delete_by_query /{index}/_update_by_query", "count"],
  ["GET POST", "/{index}/_explain/{x}", "explain"],
  ["POST", "/_reindex", "reindex"],
  ["GET POST", "/_rank_eval /{index}/_rank_eval", "rank_eval"],
  ["GET", "/{index}/_doc/{x} /{index}/_source/{x} /_async_search/{x}", "read"],
  ["GET POST", "/_search/scroll /_search/scroll/{x} /{index}/_termvectors/{x}", "read"],
  ["GET POST", "/_mget /{i}/_mget /{i}/_mtermvectors", "read"],
  [
    "GET POST",
    "/{index}/_search/template /{i}/_msearch/template /{i}/_eql/search",
    "read",
    { barred: "unsupported" },
  ],
  ["POST", "/{i}/_pit /{i}/_field_caps /_render/template", "other", { barred: "unsupported" }],
  [
    "PUT",
    "/{index} /{i}/_alias/{x} /_aliases /{i}/_rollover /{i}/_clone/{x}",
    "topology",
    { barred: "stored" },
  ],
  ["PUT POST", "/_template/{x} /_scripts/{x} /_security/role/{x}", "other", { barred: "stored" }],
  ["DELETE", "/{i}", "topology"],
  ["PUT POST", "/{i}/_mapping", "topology"],
  ["GET POST", "/_lookalike/{x} /{i}/_lookalike/analyze", "product"],
  ["HEAD", "/{i} /{i}/_doc/{x}", "other"],
  ["GET", "/{i} /{i}/_mapping /_cat/{x} /_template/{x} /_tasks/{x}", "other"],
  ["DELETE", "/_search/scroll /_pit /_async_search/{x}", "other"],
  ["POST", "/{i}/_refresh /_reindex/{x}/_rethrottle /_delete_by_query/{x}/_rethrottle", "other"],
].flatMap(([methods, paths, kind, rest]) =>
  methods
    .split(" ")
    .flatMap((method) => paths.split(" ").map((path) => ({ method, path, kind, rest }))),
);

const runs = { seed: 10, numRuns: Number(process.env.FUZZ_RUNS ?? 3000) };
const timeout = 60_000 + runs.numRuns;
const word = fc.constantFrom(
  ...new Set(TABLE.flatMap(({ path }) => path.split("/")).filter((part) => part.startsWith("_"))),
  ...["..", ".", "a+b", "a/b", "a?b", "100%", "%2F", "a,-b", "<l-{now/d}>", "é"],
);
const anyId = fc.oneof(word, fc.string({ unit: "grapheme", minLength: 1, maxLength: 8 }));
const anyIndex = anyId.map((name) => (name.startsWith("_") ? `i${name}` : name));
/** Clients differ in what they escape. */
const spellings = fc.constantFrom(
  encodeURIComponent,
  (text) => text.replace(/[%/?]/g, encodeURIComponent),
  (text) => Buffer.from(text).toString("hex").replace(/../g, "%$&"),
);
const endings = fc.constantFrom("", "/", "?", "/?a=/_search", "?x=%&y=/i/_doc/1?z");

it("finds every route of the table, whatever its names and their spelling", { timeout }, () => {
  const rows = fc.constantFrom(...TABLE);
  fc.assert(
    fc.property(rows, anyIndex, anyId, spellings, endings, (row, index, id, spell, ending) => {
      const { method, path, kind, rest } = row;
      const values = { index, i: index, id, x: id };
      const target = path.replace(/\{(\w+)\}/g, (_, name) => spell(values[name])) + ending;
      expect(matchRoute(method, target)).toEqual({
        kind,
        ...rest,
        ...(path.includes("{index}") && { index }),
        ...(path.includes("{id}") && { id }),
      });
    }),
    runs,
  );
});

it("never throws, and takes for a write only what the table has", { timeout }, () => {
  const writes = TABLE.filter(({ kind }) => kind === "write" || kind === "bulk");
  const fits = (template, parts) =>
    template.length === parts.length &&
    template.every((part, at) =>
      part === "{index}" ? !/^_(?!all)/.test(parts[at]) : part === "{id}" || part === parts[at],
    );
  const junk = fc.string({ unit: "binary", minLength: 1, maxLength: 4 });
  const segment = fc.oneof(word, junk, fc.constantFrom("i", "_doc", "_bulk", "%", "%E0%A4%A"));
  const methods = fc.constantFrom("GET", "HEAD", "PUT", "POST", "DELETE", "PATCH", "OPTIONS");
  fc.assert(
    fc.property(methods, fc.array(segment, { maxLength: 4 }), (method, segments) => {
      const target = `/${segments.join("/")}`;
      const { kind } = matchRoute(method, target);
      parametersOf(target);
      const parts = target.split("?")[0].replace(/\/+$/, "").split("/");
      fc.pre(!parts.slice(1).includes(""));
      const row = writes.find(
        (each) => each.method === method && fits(each.path.split("/"), parts),
      );
      expect(kind === "write" || kind === "bulk" ? kind : undefined).toBe(row?.kind);
    }),
    runs,
  );
});
