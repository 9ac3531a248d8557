import pino from "pino";
import { expect, it } from "vitest";
import { createMembership } from "../../sidecar/fleet/membership.ts";
import { createPublisher } from "../../sidecar/fleet/publisher.ts";
import { openDatabase } from "../../sidecar/store/database.ts";
import { createProfileStore } from "../../sidecar/store/profiles.ts";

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
function primary() {
  const index = { head: undefined, parts: new Set() };
  const state = {
    readHead: async () => index.head,
    writeHead: async (head) => Object.assign(index, { head }),
    async addParts(parts) {
      for (const digest of parts.keys()) index.parts.add(digest);
    },
    keepOnlyParts: async () => {},
  };
  const database = openDatabase(undefined);
  const role = createPublisher({ state, database, self: { id: "own", name: "own" }, log });
  return { index, role, database };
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
