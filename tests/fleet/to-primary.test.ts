import { once } from "node:events";
import http from "node:http";
import { createServer } from "node:https";
import { setTimeout } from "node:timers/promises";
import { expect, it, onTestFinished, vi } from "vitest";
import { createToPrimary } from "../../sidecar/fleet/to-primary.ts";
import { PATIENCE } from "../../sidecar/proxy/nodes.ts";
import { temporaryFolder } from "../embedding/support.ts";
import { makeAuthority } from "../security/support/certificates.ts";

it("names the cause when it does not trust the primary's certificate", async () => {
  const { cert, key } = makeAuthority(temporaryFolder(), "private").tls;
  const server = createServer({ cert, key }, (_, response) => response.end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `https://127.0.0.1:${server.address().port}`;
  const primary = createToPrimary(url, { maxBytes: 100, timeoutMs: 30_000 });
  onTestFinished(primary.close);
  await expect(primary.readUpload("0".repeat(64))).rejects.toThrow(/NODE_EXTRA_CA_CERTS/);
});

it("waits for a slow primary whose cluster is frozen", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "performance"] });
  onTestFinished(() => vi.useRealTimers());
  // Only health is answered at once: what the primary would proxy never is.
  const server = http.createServer(({ url }, response) => {
    if (url === "/_lookalike/health") response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const primary = createToPrimary(url, { maxBytes: 100, timeoutMs: 30_000 });
  onTestFinished(primary.close);

  const outcome = primary.readUpload("0".repeat(64)).catch(({ message }) => message);
  const [, slow] = await once(server, "request");
  for (const ms of [PATIENCE.aloneMs, PATIENCE.giveUpMs]) {
    vi.advanceTimersByTime(ms + 1_000);
    const [, probe] = await once(server, "request");
    if (!probe.writableEnded) await once(probe, "close");
    await setTimeout(50);
  }
  slow.writeHead(404).end();
  expect(await outcome).toMatch(/holds no imported image/);
});
