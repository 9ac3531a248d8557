import { afterAll, beforeAll, expect, it } from "vitest";
import { FAULTS } from "../../bench/faults/faults.ts";
import { bodyOf } from "../../bench/faults/http.ts";
import { createInspection } from "../../bench/faults/inspection.ts";
import { setRig } from "../../bench/faults/rig.ts";
import { createPlay } from "../../bench/faults/round.ts";
import { createWriter } from "../../bench/faults/writer.ts";

const pace = { rate: 5, calmMs: 1_000, faultMs: 1_500 };
/** The cluster then drops a frozen node after 8 seconds, and not after 30. */
const engineSettings = Object.fromEntries(
  ["leader", "follower"].flatMap((role) => [
    [`cluster.fault_detection.${role}_check.timeout`, "3s"],
    [`cluster.fault_detection.${role}_check.retry_count`, "2"],
  ]),
);

let rig;
let play;
beforeAll(async () => {
  const sidecarSettings = { LOOKALIKE_WRITE_WAIT_SECONDS: "0.5" };
  rig = await setRig({ nodes: 3, pictures: 60, ownDisk: true, engineSettings, sidecarSettings });
  play = createPlay(rig);
});
afterAll(() => rig?.stop());

it("has a ledger that notices each kind of damage", async () => {
  const indices = { internal: "faults-tampered", external: "faults-tampered" };
  const writer = createWriter(indices, rig.photos.newUrl, 1);
  const patient = (method, path, body) =>
    rig.sidecar.call(method, path, body, { headers: { "lookalike-wait": "60" } });
  await writer.add(patient, 7);
  const inspect = createInspection(rig);
  expect(await inspect(writer.ledger)).toEqual([]);

  const path = (id) => `/faults-tampered/_doc/${id}`;
  const read = async (id) =>
    (await bodyOf(rig.direct("GET", `${path(id)}?_source_exclude_vectors=false`)))._source;
  const rewrite = async (id, changes, version = 1) =>
    bodyOf(
      rig.direct("PUT", `${path(id)}?version=${version}&version_type=external_gte`, {
        ...(await read(id)),
        ...changes,
      }),
    );
  await bodyOf(rig.direct("DELETE", path(0)));
  await rewrite(1, { price: -1 });
  writer.ledger[2].acknowledged = { version: 2 };
  await rewrite(3, {}, 2);
  await rewrite(4, { lookalike: undefined });
  await rewrite(5, { lookalike: (await read(6)).lookalike });

  expect((await inspect(writer.ledger)).map(({ kind }) => kind)).toEqual([
    "lost",
    "undone",
    "revived",
    "version taken",
    "unfinished",
    "wrong vector",
  ]);
  await bodyOf(rig.sidecar.call("DELETE", "/faults-tampered"));
});

it.for(Object.keys(FAULTS))("keeps its promises through: %s", async (name, { skip }) => {
  const { needsOwnDisk, ...trial } = FAULTS[name];
  skip(needsOwnDisk === true && !rig.data.disk, "this account may not mount a tmpfs");

  const { problems, writes, searches } = await play(trial, pace);

  expect(problems, rig.sidecar.logTail()).toEqual([]);
  expect(writes.acknowledged).toBeGreaterThan(15);
  expect(searches.answered).toBeGreaterThan(0);
  expect(searches.byPhoto.answered).toBeGreaterThan(0);
});
