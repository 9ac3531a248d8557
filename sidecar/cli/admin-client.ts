import { readFile } from "node:fs/promises";
import { adminTokenFile } from "../api/admin-token.ts";
import { hostAndPort } from "../proxy/sniffing.ts";
import type { Settings } from "../settings.ts";
import { createSidecarClient, type SidecarClient } from "./sidecar-client.ts";

function sidecarUrl({ host, port, tls }: Settings): string {
  const reachable = { "0.0.0.0": "127.0.0.1", "::": "::1" }[host] ?? host;
  return `${tls ? "https" : "http"}://${hostAndPort(reachable, port)}`;
}

export async function createAdminClient(settings: Settings, url?: string): Promise<SidecarClient> {
  // Without a token the request still goes, and tells a stopped sidecar from a missing token.
  const stored = await readFile(adminTokenFile(settings.dataDir), "utf8").catch(() => undefined);
  return createSidecarClient({
    url: url ?? sidecarUrl(settings),
    adminToken: settings.adminToken ?? stored?.trim(),
    auth: settings.upstream.auth,
    tls: settings.tls,
  });
}
