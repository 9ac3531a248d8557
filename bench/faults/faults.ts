import assert from "node:assert/strict";
import { mkdir, mkdtemp, readdir, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { defaultRelease } from "../../sidecar/embedding/default-model.ts";
import { folderOf } from "../../sidecar/embedding/sources/download.ts";
import type { ClusterNode } from "../../sidecar/engine/cluster.ts";
import type { Degraded } from "../../sidecar/health.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { bodyOf, type Call, callerOf, waitFor } from "./http.ts";
import { PROFILE, STOP_DELAY_MS } from "./rig.ts";
import type { Fault, Scene, Trial } from "./round.ts";

/** A frozen node must outlast a search's 10 seconds, or one that hangs on it would pass. */
const SHORTEST_FREEZE_MS = 12_000;

const healthNames = ({ sidecar }: Scene, wanted: Degraded["part"]): Promise<unknown> =>
  waitFor(`health to name the ${wanted}`, async () =>
    (await sidecar.health()).degraded?.some(({ part }) => part === wanted),
  );

/** Holds a fault for its time, through which writes and ordinary searches must go on. */
async function goesOn({ pace, writer, searches }: Scene): Promise<void> {
  const [{ acknowledged, failed }, { answered }] = [{ ...writer.counts }, { ...searches }];
  await setTimeout(pace.faultMs);
  await waitFor(
    "a write and a search during the fault",
    async () => writer.counts.acknowledged > acknowledged && searches.answered > answered,
  );
  assert.equal(writer.counts.failed, failed, "writes failed during the fault");
}

/** Its loss is the worst, since the others must also elect a new one. */
async function master({ direct, nodes }: Scene): Promise<ClusterNode> {
  const [elected] = await bodyOf(direct<{ node: string }[]>("GET", "/_cat/master?format=json"));
  return nodes.find(({ name }) => name === elected?.node) as ClusterNode;
}

const killSidecar: Fault = async ({ sidecar, photos, writer }) => {
  // So that it dies with documents pending, and with writes and the job in its hands.
  const release = photos.stall();
  await writer.add(hurried(sidecar.url), 5);
  await sidecar.stop("SIGKILL");
  release();
  await sidecar.start();
};

const hurried = (url: string): Call => callerOf(url, { "lookalike-wait": "0" });

const stopSidecar: Fault = async ({ sidecar, photos, writer, load }) => {
  const statusOf = async (path: string) =>
    (await sidecar.call("GET", `/_lookalike/${path}`)).status;
  assert.equal(await statusOf("ready"), 200);
  const release = photos.stall();
  const slow = writer.add(callerOf(sidecar.url, { "lookalike-wait": "60" }), 1);
  await waitFor("a write in flight", async () => photos.stalled() > 0);
  const stopped = sidecar.stop("SIGTERM");
  // As a load balancer does.
  await waitFor("the end of readiness", async () => (await statusOf("ready")) === 503);
  const resume = load.pause();
  await setTimeout(STOP_DELAY_MS);
  await waitFor("the port to close", async () => (await statusOf("health")) === 0);
  release();
  await slow;
  assert.equal(await stopped, 0);
  await sidecar.start();
  resume();
  assert.equal(writer.counts.failed, 0, "writes were cut off");
};

const restartCluster: Fault = (scene) =>
  scene.without(scene.nodes, async () => {
    await Promise.all(scene.nodes.map((node) => node.kill()));
    await Promise.all([
      healthNames(scene, "cluster"),
      ...scene.nodes.map((node) => node.restart()),
    ]);
  });

const killNode: Fault = async (scene) => {
  const node = await master(scene);
  await scene.without([node], async () => {
    await node.kill();
    await Promise.all([healthNames(scene, "cluster"), setTimeout(scene.pace.faultMs)]);
    await node.restart();
  });
};

const freezeNode: Fault = async (scene) => {
  const node = await master(scene);
  await scene.without([node], async () => {
    node.freeze();
    const lasting = setTimeout(Math.max(scene.pace.faultMs, SHORTEST_FREEZE_MS));
    await Promise.all([healthNames(scene, "cluster"), lasting]).finally(node.thaw);
  });
};

const stallImages: Fault = async (scene) => {
  await goesOn(scene).finally(scene.photos.stall());
};

/** Shows that the disk is really full. A small change may still fit in SQLite's log, of about 4 MB. */
async function refusesChanges({ sidecar }: Scene): Promise<void> {
  const outfits = Array.from({ length: 40_000 }, (_, at) =>
    ["top", "bottom"].map((part) => `${part}-${at}`.padEnd(120, "0")),
  );
  const job = { type: "train_outfits", profile: PROFILE, outfits };
  const { status, body } = await sidecar.admin("POST", "/_lookalike/jobs", job);
  assert.equal(status, 507, JSON.stringify(body));
}

const fillDisk: Fault = async (scene) => {
  const { sidecar, load } = scene;
  const { disk } = scene.data;
  assert(disk);
  try {
    await disk.fill();
    await healthNames(scene, "disk");
    await goesOn(scene);
    const resume = load.pause();
    assert.equal(await sidecar.stop("SIGTERM"), 0);
    // Closing the database may have given some room back.
    await disk.fill();
    await sidecar.start();
    resume();
    await refusesChanges(scene);
    await goesOn(scene);
  } finally {
    await disk.free();
  }
};

/** The sidecar starts with a cache that lacks the model, and with a hub that does not have it. */
const withholdModel: Fault = async (scene) => {
  const { sidecar, photos, load } = scene;
  const { cacheDir } = readSettings(process.env);
  const bare = await mkdtemp(join(tmpdir(), "lookalike-faults-cache-"));
  const link = async (from: string, to: string, but?: string): Promise<void> => {
    await mkdir(to, { recursive: true });
    for (const name of await readdir(from))
      if (name !== but) await symlink(join(from, name), join(to, name));
  };
  try {
    await link(cacheDir, bare, "models");
    const resume = load.pause();
    assert.equal(await sidecar.stop("SIGTERM"), 0);
    await sidecar.start({ LOOKALIKE_CACHE_DIR: bare, HF_ENDPOINT: `http://${photos.host}` });
    resume();
    await healthNames(scene, "model");
    await goesOn(scene);
    await link(folderOf(cacheDir, defaultRelease), folderOf(bare, defaultRelease));
    await waitFor("the model", async () => (await sidecar.health()).model?.state === "ready");
  } finally {
    await rm(bare, { recursive: true });
  }
};

export const FAULTS: Record<string, Trial & { title: string; needsOwnDisk?: boolean }> = {
  kill: { title: "`kill -9` of the sidecar", fault: killSidecar, spares: [] },
  sigterm: { title: "SIGTERM to the sidecar", fault: stopSidecar, spares: [] },
  images: { title: "The image host stalls", fault: stallImages, spares: ["image"] },
  disk: {
    title: "A full disk, running and at start",
    fault: fillDisk,
    spares: ["url", "image"],
    needsOwnDisk: true,
  },
  model: { title: "The model cannot load, then can", fault: withholdModel, spares: [] },
  freeze: { title: "The master node freezes", fault: freezeNode, spares: [] },
  node: { title: "`kill -9` of the master node", fault: killNode, spares: [] },
  cluster: { title: "`kill -9` of all three nodes", fault: restartCluster, spares: [] },
};
