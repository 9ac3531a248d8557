import { join } from "node:path";
import pino from "pino";
import { expect, it } from "vitest";
import { createFollower } from "../../sidecar/fleet/follower.ts";
import { createMembership } from "../../sidecar/fleet/membership.ts";
import { createPublisher } from "../../sidecar/fleet/publisher.ts";
import { openDatabase } from "../../sidecar/store/database.ts";
import { createFactStore } from "../../sidecar/store/index-facts.ts";
import { createProfileStore } from "../../sidecar/store/profiles.ts";
import { createPublicationStore } from "../../sidecar/store/publications.ts";
import { temporaryFolder } from "../embedding/support.ts";

const log = pino({ enabled: false });

it("lets a follower write only once its heartbeat asks to be waited for", async () => {
  const cluster = { isDown: true, entry: undefined };
  async function update({ doc }) {
    if (cluster.isDown) throw new Error("the cluster is down");
    cluster.entry = doc.members.own;
    return { get: { _source: doc } };
  }
  const membership = createMembership({
    state: { client: { update } },
    self: { id: "own", name: "own", role: "follower", release: "1" },
    role: { step: async () => {}, snapshot: () => 1, isPublished: () => true, unfit: () => {} },
    facts: { toTell: () => ({ learnt: [], sent: () => {} }), hear: () => {} },
    readyModels: () => [],
    log,
  });
  await expect(membership.sync()).rejects.toThrow(/is down/);
  cluster.isDown = false;
  await membership.sync();
  expect(await membership.refusal("writes")).toBeUndefined();
  expect(cluster.entry.problem).toBeNull();
});

/** A primary whose state index the test can put back or damage. */
function primary(id = "own", index = { head: undefined, parts: new Map() }, dataDir = undefined) {
  const state = {
    readHead: async () => index.head,
    writeHead: async (head) => Object.assign(index, { head }),
    async addParts(parts) {
      for (const part of parts) index.parts.set(...part);
    },
    readPart: async (digest) => index.parts.get(digest),
    keepOnlyParts: async () => {},
  };
  const database = openDatabase(dataDir);
  const role = createPublisher({ state, database, self: { id, name: id }, log });
  function copy() {
    const folder = temporaryFolder();
    database.$client.prepare("vacuum into ?").run(join(folder, "lookalike.sqlite"));
    return folder;
  }
  return { index, state, role, database, copy };
}

it("keeps numbers rising when the state index is put back to an earlier copy", async () => {
  const { index, role, database } = primary();
  await role.step([]);
  const earlier = index.head;
  createProfileStore(database).put({ name: "shoes" }, {});
  await role.step([]);
  database.$client.exec("delete from profiles");
  await role.step([]);
  index.head = earlier;
  await role.step([]);
  expect([index.head.number, role.snapshot()]).toEqual([4, 4]);
});

it("sends lost parts again when a follower cannot load the snapshot", async () => {
  const { index, role } = primary();
  await role.step([]);
  const whole = [...index.parts];
  index.parts.clear();
  await role.step([{ role: "follower", alive: true, snapshot: 0, problem: "a part is missing" }]);
  expect([...index.parts]).toEqual(whole);
});

const addProfile = ({ database }, name) => createProfileStore(database).put({ name }, {});
const alive = (id) => [{ id, role: "primary", alive: true, snapshot: 1, problem: null }];

it("knows its own past in a restored state index, after restarts and changes", async () => {
  const first = primary();
  const { index } = first;
  await first.role.step([]);
  const earlier = index.head;
  const second = primary("second", index, first.copy());
  for (const name of ["shoes", "hats", "bags"]) {
    addProfile(second, name);
    await second.role.step([]);
  }
  const latest = index.head;
  // The restored roster shows the first process as alive.
  for (const { role } of [second, primary("third", index, second.copy())]) {
    index.head = earlier;
    await role.step(alive("own"));
    expect(role.unfit()).toBeUndefined();
    expect(index.head.snapshot).toBe(latest.snapshot);
    expect(index.head.number).toBeGreaterThan(latest.number);
  }
});

it("refuses a copy of the data folder that its primary has left behind", async () => {
  const first = primary();
  await first.role.step([]);
  const stale = primary("stale", first.index, first.copy());
  addProfile(stale, "hats");
  await expect(stale.role.step(alive("own"))).rejects.toThrow(/is running/);
  const shared = first.index.head;
  addProfile(first, "shoes");
  await first.role.step([]);
  for (const head of [first.index.head, shared]) {
    first.index.head = head;
    await expect(stale.role.step([])).rejects.toThrow(/state of another primary/);
  }
});

it("does not take a restored backup of itself for its own past", async () => {
  const first = primary();
  const { index } = first;
  await first.role.step([]);
  const restored = primary("restored", index, first.copy());
  createPublicationStore(restored.database).markRestored();
  addProfile(first, "shoes");
  await first.role.step([]);
  const replaced = index.head;
  await restored.role.step([]);
  const old = primary("old", index, first.copy());
  await expect(old.role.step([])).rejects.toThrow(/state of another primary/);

  index.head = replaced;
  await restored.role.step([]);
  expect(index.head.holder).toBe("restored");
  index.head = { ...replaced, holder: "stranger" };
  await expect(restored.role.step([])).rejects.toThrow(/state of another primary/);
});

it("keeps a follower from going back to a restored snapshot", async () => {
  const first = primary();
  await first.role.step([]);
  const earlier = first.index.head;
  createFactStore(first.database).update("index", { versioning: "external" });
  await first.role.step([]);
  const database = openDatabase(undefined);
  const follower = createFollower({ state: first.state, database, onLoaded: () => {}, log });
  await follower.step([]);
  first.index.head = earlier;
  await follower.step([]);
  expect(createFactStore(database).get("index").versioning).toBe("external");
});
