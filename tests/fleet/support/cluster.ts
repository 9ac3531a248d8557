import { startCluster } from "../../../sidecar/engine/cluster.ts";
import { readSettings } from "../../../sidecar/settings.ts";

export default async function setup(project) {
  const { cacheDir } = readSettings(process.env);
  const cluster = await startCluster({ nodes: 3, version: "9.2.0", cacheDir, shortLived: true });
  project.provide("engines", { "9.2.0": cluster.urls.join() });
  return () => cluster.stop();
}
