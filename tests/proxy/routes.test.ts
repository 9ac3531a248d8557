import { expect, it } from "vitest";
import { matchRoute, parametersOf } from "../../sidecar/proxy/routes.ts";

it.each([
  ["POST /i/_doc/_search", { kind: "write", action: "index", index: "i", id: "_search" }],
  ["PUT /a%2Cb/_create/x+y%2Fz/", { kind: "write", action: "create", index: "a,b", id: "x+y/z" }],
  ["POST /100%/_doc?refresh", { kind: "write", action: "create", index: "100%" }],
  ["DELETE /i/_doc/..", { kind: "write", action: "delete", index: "i", id: ".." }],
  ["POST /i/_update/1", { kind: "write", action: "update", index: "i", id: "1" }],
  ["PUT /_bulk", { kind: "bulk" }],
  ["GET /_all/_search/", { kind: "search", index: "_all" }],
  ["POST /_search/scroll", { kind: "read" }],
  ["DELETE /_search/scroll", { kind: "other" }],
  ["GET /i/_doc/1", { kind: "read", index: "i" }],
  ["HEAD /i/_doc/1", { kind: "other" }],
  ["POST /i/_mget", { kind: "read" }],
  ["GET /i/%5Fcount", { kind: "other" }],
  ["PUT /i", { kind: "topology", index: "i" }],
  ["POST /_aliases", { kind: "topology" }],
  ["GET /i/_mapping", { kind: "other" }],
  ["POST /i/_lookalike/analyze", { kind: "product" }],
  ["GET /_alias/_lookalike", { kind: "other" }],
  ["GET /", { kind: "other" }],
])("matches %s by position", (line, route) => {
  expect(matchRoute(...line.split(" "))).toEqual(route);
});

it("reads parameters as the cluster does", () => {
  const parameters = parametersOf("/i?size=1;refresh&size=2&q=a+b%3Bc");
  expect(Object.fromEntries(parameters)).toEqual({ size: "2", refresh: "", q: "a b;c" });
});
