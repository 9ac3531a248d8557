import { type ClusterNode, startCluster } from "../../sidecar/engine/cluster.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { type DataFolder, makeDataFolder } from "./data-folder.ts";
import { bodyOf, type Call, callerOf, waitFor } from "./http.ts";
import { type PhotoHost, startPhotoHost } from "./photos.ts";
import { createSidecarProcess, type SidecarProcess } from "./sidecar-process.ts";

export const PROFILE = "faults";
export const STOP_DELAY_MS = 1_000;

export interface RigOptions {
  nodes: number;
  pictures: number;
  /** A data set, in place of drawn garments. */
  photos?: string;
  /** Puts the data folder on a small disk that can be filled, where this account may. */
  ownDisk: boolean;
  engineSettings?: Record<string, string>;
  sidecarSettings?: Record<string, string>;
}

/** A cluster, the built sidecar in front of it, and an image host. */
export interface Rig {
  nodes: ClusterNode[];
  sidecar: SidecarProcess;
  photos: PhotoHost;
  data: DataFolder;
  /** Straight to the first node. */
  direct: Call;
  runningNodes(): Call[];
  /** Counts `nodes` as down during `fault`, and until the cluster is whole again. */
  without(nodes: ClusterNode[], fault: () => Promise<unknown>): Promise<void>;
  stop(): Promise<void>;
}

export async function setRig(options: RigOptions): Promise<Rig> {
  const { cacheDir } = readSettings(process.env);
  const undo: (() => unknown)[] = [];
  async function stop(): Promise<void> {
    for (const step of undo.splice(0).reverse()) await step();
  }

  try {
    const photos = await startPhotoHost(options.pictures, options.photos);
    undo.push(photos.close);
    const settings = options.engineSettings;
    const cluster = await startCluster({
      nodes: options.nodes,
      cacheDir,
      shortLived: true,
      settings,
    });
    undo.push(cluster.stop);
    const data = await makeDataFolder(options.ownDisk);
    undo.push(data.remove);
    const sidecar = await createSidecarProcess(data.path, {
      LOOKALIKE_UPSTREAM: cluster.urls.join(","),
      LOOKALIKE_PRIVATE_IMAGE_HOSTS: photos.host,
      LOOKALIKE_DEVICE: "cpu",
      LOOKALIKE_STOP_DELAY_SECONDS: `${STOP_DELAY_MS / 1000}`,
      ...options.sidecarSettings,
    });
    undo.push(() => sidecar.stop("SIGKILL"));
    await sidecar.start();
    const profile = { indices: [`${PROFILE}-*`], images: ["image"] };
    await bodyOf(sidecar.admin("PUT", `/_lookalike/profiles/${PROFILE}`, profile));

    const { nodes } = cluster;
    const direct = callerOf(cluster.urls[0] as string);
    let down: ClusterNode[] = [];
    async function without(lost: ClusterNode[], fault: () => Promise<unknown>): Promise<void> {
      down = lost;
      await fault();
      const whole = `/_cluster/health?wait_for_status=green&wait_for_nodes=${nodes.length}&timeout=1s`;
      await waitFor("a whole cluster", async () => (await direct("GET", whole)).status === 200);
      down = [];
    }
    const runningNodes = (): Call[] =>
      nodes.filter((node) => !down.includes(node)).map(({ url }) => callerOf(url));
    return { nodes, sidecar, photos, data, direct, runningNodes, without, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
