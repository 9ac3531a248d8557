import { readFile } from "node:fs/promises";
import { adminTokenFile } from "../api/admin-token.ts";
import type { Settings } from "../settings.ts";
import { createSidecarClient, type SidecarClient, sidecarUrl } from "./sidecar-client.ts";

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
