import { setImmediate } from "node:timers/promises";
import { expect, it } from "vitest";
import { FAULTS } from "../../bench/faults/faults.ts";
import { createSearcher } from "../../bench/faults/searcher.ts";

const whole = async () => ({ status: 200, body: { _shards: { failed: 0 } } });
const partial = async () => ({ status: 200, body: { _shards: { failed: 1 } } });
const refused = async () => ({ status: 503, body: {} });

function scene() {
  const state = { pid: 1, node: whole };
  const rig = {
    sidecar: { servingPid: () => state.pid },
    runningNodes: () => [state.node],
    photos: { newUrl: () => "http://photos.invalid/0", pictureAt: () => 0, files: [Buffer.of(1)] },
  };
  const searcher = createSearcher(rig, "shoes");
  async function sendEach(call) {
    for (const send of [searcher.ordinary, searcher.byPhoto, searcher.byPhoto]) await send(call);
  }
  const blamed = () =>
    searcher.counts.wronglyFailed.splice(0).map((line) => line.split(" fail")[0]);
  return { state, searcher, sendEach, blamed };
}
const [ORDINARY, BY_URL, BY_IMAGE] = ["an ordinary search", "a search by url", "a search by image"];

it("excuses nothing in the calm before and after a fault", async () => {
  const { state, searcher, sendEach, blamed } = scene();
  await sendEach(whole);
  expect(blamed()).toEqual([]);
  state.node = refused;
  await sendEach(refused);
  expect(blamed()).toEqual([ORDINARY, BY_URL, BY_IMAGE]);
  await searcher.during([], () => sendEach(refused));
  expect(blamed()).toEqual([]);
  await sendEach(partial);
  expect(blamed()).toEqual([ORDINARY, BY_URL, BY_IMAGE]);
});

it.each([
  ["disk", [ORDINARY, BY_URL, BY_IMAGE]],
  ["images", [ORDINARY, BY_IMAGE]],
  ["model", [ORDINARY]],
])("blames the searches that the fault %s should spare", async (name, expected) => {
  const { searcher, sendEach, blamed } = scene();
  await searcher.during(FAULTS[name].spares, () => sendEach(refused));
  expect(blamed()).toEqual(expected);
});

it("excuses a search that a restart of the sidecar cuts off", async () => {
  const { state, searcher, sendEach, blamed } = scene();
  const cutOff = () => refused().finally(() => state.pid++);
  await searcher.during(FAULTS.disk.spares, () => sendEach(cutOff));
  expect(blamed()).toEqual([]);
});

it("judges a slow search of the calm before the fault begins", async () => {
  const { searcher, blamed } = scene();
  void searcher.byPhoto(() => setImmediate().then(refused));
  await searcher.during([], async () => expect(blamed()).toEqual([BY_URL]));
});
