import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startEngine } from "../../../sidecar/engine/launcher.ts";
import { readSettings } from "../../../sidecar/settings.ts";
import { VERSIONS } from "../../integration/support/engines.ts";
import { accounts } from "./accounts.ts";
import { makeAuthority } from "./certificates.ts";

/** One node with security and TLS, of the first version in TEST_ENGINES. */
export default async function setup({ provide }) {
  const folder = mkdtempSync(join(tmpdir(), "lookalike-authority-"));
  const { caFile, tls } = makeAuthority(folder, "shop");
  const engine = await startEngine({
    version: VERSIONS[0],
    cacheDir: readSettings(process.env).cacheDir,
    heapMb: 512,
    shortLived: true,
    security: { ...accounts, tls },
    // For document- and field-level security.
    settings: { "xpack.license.self_generated.type": "trial" },
  });
  provide("cluster", { url: engine.url, version: engine.version, caFile });
  return () => engine.stop().finally(() => rmSync(folder, { recursive: true }));
}
