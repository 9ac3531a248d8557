import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { recordFailure, summaryLines } from "../../sidecar/cli/importing/summary.ts";
import { printHits } from "../../sidecar/cli/search.ts";
import { createSidecarClient } from "../../sidecar/cli/sidecar-client.ts";
import { printJson } from "../../sidecar/cli/terminal.ts";

function printed(print) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  print();
  const text = log.mock.calls.join("\n");
  log.mockRestore();
  return text;
}

async function failingServer(status, body) {
  const server = createServer((_request, response) => response.writeHead(status).end(body));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const client = createSidecarClient({ url: `http://127.0.0.1:${server.address().port}` });
  return { server, client };
}

test("control characters in a product do not reach the terminal", () => {
  const hit = { id: "a\u009b2J", similarity: 0.98765, title: "Hat\u001b[31m\nred", source: {} };
  expect(printed(() => printHits([hit])).split("\n")[1]).toBe(
    "   1       0.988  a 2J  Hat [31m red",
  );
  const json = printed(() => printJson(hit));
  expect(json).not.toContain("\u009b");
  expect(JSON.parse(json)).toEqual(hit);
});

test("failures that differ only in their position and value make one group", () => {
  const summary = {
    fields: [],
    imageFields: [],
    warnings: [],
    failures: [],
    notIndexed: 0,
    failedImages: 0,
  };
  for (const line of [1, 2, 3, 4]) {
    const id = `p${line}`;
    const fetching = "cdn.example answered 404";
    const parsing = `[1:${line}] failed to parse field [price] in document with id '${id}'. Preview`;
    recordFailure(summary, "failedImages", { id, line, cause: fetching });
    recordFailure(summary, "notIndexed", { id, line, cause: parsing });
  }
  const text = summaryLines(summary).join("\n");
  expect(text).toContain("Not indexed: 4\n  4 x failed to parse field [price]\n");
  expect(text).toContain("4 x cdn.example answered 404\n");
  expect(text).toContain("line 3, id p3: [1:3] failed to parse");
  expect(text).not.toContain("id p4");
});

test.each([
  [400, '{"error":{"reason":"all shards failed","root_cause":[{"reason":"bad"}]}}', /^bad$/],
  [401, '{"error":{"reason":"Who?"}}', /Who\?.*LOOKALIKE_UPSTREAM_API_KEY/],
  [502, "<h1>Bad gateway</h1>", /answered 502: <h1>Bad gateway/],
])("a %i reply becomes a message with its reason", async (status, body, message) => {
  const { client } = await failingServer(status, body);
  await expect(client.cluster("GET", "/")).rejects.toThrow(message);
});

test("a sidecar that is not running gets a message on how to start it", async () => {
  const { server, client } = await failingServer(500, "");
  await once(server.close(), "close");
  await expect(client.admin("GET", "/")).rejects.toThrow(/ECONNREFUSED.*lookalike serve/);
});
