import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { Client } from "@elastic/elasticsearch";
import { expect, it, onTestFinished, vi } from "vitest";
import { sharing } from "../../sidecar/cluster/shared-nodes.ts";
import { isRepeatable } from "../../sidecar/proxy/nodes.ts";
import { createUpstream } from "../../sidecar/proxy/upstream.ts";

const patience = { tickMs: 20, aloneMs: 20, probeMs: 400, giveUpMs: 1_000 };

/** Answers with its name. While frozen it takes requests and says nothing. */
async function node(name, { frozen = false, replyMs = 0 } = {}) {
  const self = { frozen, seen: [] };
  const server = createServer(async ({ method, url }, response) => {
    if (method !== "HEAD") self.seen.push(`${method} ${url}`);
    if (self.frozen || (self.isDeaf && method === "HEAD")) return;
    if (method !== "HEAD") await setTimeout(replyMs);
    response.setHeader("X-Elastic-Product", "Elasticsearch").end(name);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(self, { url: `http://127.0.0.1:${server.address().port}` });
}

function upstreamOf(...nodes) {
  const urls = nodes.map(({ url }) => url);
  const upstream = createUpstream(urls, undefined, patience);
  const client = new Client({ nodes: urls, ...sharing(upstream.nodes) });
  onTestFinished(upstream.close);
  return {
    failures: () => upstream.nodes.all.map((each) => each.failure()),
    proxy: (method, target) => upstream.send({ method, target, headers: [] }).then(text),
    client: (method, path) => client.transport.request({ method, path }),
  };
}

it.each(["proxy", "client"])("%s: a search leaves a frozen node, until it is back", async (by) => {
  const frozen = await node("thawed", { frozen: true });
  const { [by]: send, failures } = upstreamOf(frozen, await node("sound"));
  const twice = (target) => Promise.all([send("POST", target), send("POST", target)]);

  expect(await twice("/shop/_search")).toEqual(["sound", "sound"]);
  expect(await twice("/shop/_bulk")).toEqual(["sound", "sound"]);
  expect(frozen.seen).toEqual(["POST /shop/_search"]);
  expect(failures()).toEqual(["timed out", undefined]);

  frozen.frozen = false;
  await vi.waitFor(async () => expect(await twice("/shop/_bulk")).toContain("thawed"), 10_000);
  expect(failures()).toEqual([undefined, undefined]);
});

it("gives up a write on a frozen node, and sends it to no other", async () => {
  const nodes = [await node("frozen", { frozen: true }), await node("sound")];
  const { proxy } = upstreamOf(...nodes);
  const replies = [1, 2].map((id) => proxy("PUT", `/shop/_doc/${id}`).catch((e) => e.message));

  expect((await Promise.all(replies)).sort()).toEqual([
    "sound",
    expect.stringMatching(/has stopped answering/),
  ]);
  expect(nodes.map(({ seen }) => seen.length)).toEqual([1, 1]);
});

it("waits for a slow reply from a node that answers its probes", async () => {
  const slow = await node("slow", { replyMs: patience.giveUpMs + 2 * patience.probeMs });
  expect(await upstreamOf(slow).proxy("POST", "/shop/_forcemerge")).toBe("slow");
});

it("leaves a search with the last node that it can try, though that misses a probe", async () => {
  const nodes = await Promise.all(["a", "b"].map((name) => node(name, { replyMs: 1_100 })));
  for (const each of nodes) each.isDeaf = true;
  // The second to be asked stays deaf, while the first recovers.
  const [second, first] = nodes;
  const reply = upstreamOf(...nodes).proxy("POST", "/shop/_search");
  await vi.waitFor(() => expect(second.seen).toHaveLength(1), { interval: 5, timeout: 5_000 });
  first.isDeaf = false;
  expect(await reply).toBe("a");
});

it.each([
  ["POST", "/shop/_search?size=1", true],
  ["POST", "/_security/user/_has_privileges", true],
  ["GET", "/shop/_doc/1", true],
  ["POST", "/shop/_doc/_search", false],
  ["POST", "/shop/_update/_count", false],
  ["POST", "/shop/_bulk?x=/_search", false],
  ["GET", "/_search/scroll?scroll_id=a", false],
  ["DELETE", "/shop/_search", false],
])("%s %s may be sent twice: %s", (method, target, expected) => {
  expect(isRepeatable(method, target)).toBe(expected);
});
