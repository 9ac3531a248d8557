import { once } from "node:events";
import { createServer } from "node:https";
import { expect, it, onTestFinished } from "vitest";
import { createToPrimary } from "../../sidecar/fleet/to-primary.ts";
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
