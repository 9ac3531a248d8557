import { expect, inject, it } from "vitest";
import { defaultModel } from "../../sidecar/embedding/default-model.ts";
import { openDatabase } from "../../sidecar/store/database.ts";
import { createProfileStore } from "../../sidecar/store/profiles.ts";
import { fixture, temporaryFolder } from "../embedding/support.ts";
import { loopbackServer } from "../images/loopback-server.ts";
import { commandIn } from "./support/commands.ts";

function doctor(args, env) {
  const folder = temporaryFolder();
  return commandIn(folder)(["doctor", ...args], {
    LOOKALIKE_UPSTREAM: inject("engines")["9.2.0"],
    LOOKALIKE_DATA_DIR: folder,
    LOOKALIKE_CACHE_DIR: folder,
    CUDA_VISIBLE_DEVICES: "-1",
    ...env,
  });
}

it("reports each candidate and the cluster, and exits with 0 although there is no CUDA", async () => {
  const { stdout, exitCode } = await doctor(["--json"], { LOOKALIKE_MODEL_DIR: fixture("clip") });
  const { ok, models, cluster } = JSON.parse(stdout);
  expect([exitCode, ok]).toEqual([0, true]);
  expect(cluster).toMatchObject({ versions: ["9.2.0"], security: false, missing: [] });
  const [{ has_text, candidates }] = models;
  const on = (device) => candidates.find((candidate) => candidate.device === device);
  expect(has_text).toBe(true);
  expect(on("cpu").images_a_second).toBeGreaterThan(0);
  expect(on("cpu").cosine).toBeCloseTo(1);
  expect(on("cuda")).toMatchObject({ chosen: false, reason: expect.stringMatching(/cuda/i) });
  expect(candidates.filter(({ chosen }) => chosen)).toHaveLength(1);
});

it("names every problem, and exits with 1", async () => {
  const broken = await loopbackServer((request) => request.socket.destroy());
  const { stdout, exitCode } = await doctor(["--model", fixture("clip"), "--model", "/no/such"], {
    LOOKALIKE_DEVICE: "cuda",
    LOOKALIKE_UPSTREAM: `${broken.url},${inject("engines")["8.19.4"]}`,
  });
  expect(exitCode).toBe(1);
  expect(stdout).toContain("Cluster: version 8.19.4, security is off");
  expect(stdout.split("\n").filter((line) => line.startsWith("Problem"))).toEqual([
    "Problem: clip: LOOKALIKE_DEVICE=cuda cannot be used",
    expect.stringContaining("/no/such: there is no such folder"),
    expect.stringContaining(`${broken.url}: the sidecar could not ask for the cluster's version`),
  ]);
});

it("finds out that the files of a profile's model are gone", async () => {
  const dataDir = temporaryFolder();
  const database = openDatabase(dataDir);
  const model = { ...defaultModel, id: "dinov2_1", name: "ours", origin: { folder: dataDir } };
  const pins = { version: 1, standby: { model } };
  createProfileStore(database).put({ name: "goods", indices: ["doctor-*"] }, pins);
  database.$client.close();
  const env = { LOOKALIKE_DATA_DIR: dataDir, LOOKALIKE_MODEL_DIR: fixture("clip") };
  const { stdout, exitCode } = await doctor([], env);
  expect(exitCode).toBe(1);
  expect(stdout).toContain("Problem: ours: config.json of ours is missing");
});
