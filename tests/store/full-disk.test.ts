import { statSync } from "node:fs";
import { pino } from "pino";
import { expect, it, onTestFinished, vi } from "vitest";
import { persistently } from "../../sidecar/jobs/persistence.ts";
import { createFactStore } from "../../sidecar/store/index-facts.ts";
import { lasting } from "../../sidecar/store/lasting-facts.ts";
import { reserveIn } from "../../sidecar/store/reserve.ts";
import { temporaryDatabase } from "./support.ts";

/** Too long for a page that the database already has. */
const long = "x".repeat(30_000);

/** SQLite reports its own limit on pages as it does a full disk. */
function fullDatabase() {
  const database = temporaryDatabase();
  database.$client.pragma("max_page_count = 1");
  return { database, makeRoom: () => database.$client.pragma("max_page_count = 100000") };
}

it("stores an index's versioning once there is room", async () => {
  const { database, makeRoom } = fullDatabase();
  const facts = lasting(createFactStore(database), pino({ level: "silent" }));
  onTestFinished(facts.close);
  const afterRestart = () => createFactStore(database).get(long).versioning;

  facts.update(long, { versioning: "external" });
  expect([facts.get(long).versioning, afterRestart()]).toEqual(["external", null]);

  makeRoom();
  await vi.waitUntil(() => afterRestart() === "external", 20_000);
});

it("remembers it over a restart with no room, in a file that does not grow", () => {
  const { database, makeRoom } = fullDatabase();
  const file = `${database.$client.name}.reserve`;
  const start = () =>
    lasting(createFactStore(database), pino({ level: "silent" }), reserveIn(file));
  const first = start();
  const { ino, size } = statSync(file);
  first.update(long, { versioning: "external" });
  first.close();
  expect(statSync(file)).toMatchObject({ ino, size });

  const second = start();
  const stored = () => createFactStore(database).get(long).versioning;
  expect([second.get(long).versioning, stored()]).toEqual(["external", null]);
  makeRoom();
  second.update(long, { versioning: null });
  second.close();

  const third = start();
  onTestFinished(third.close);
  expect(third.get(long).versioning).toBeNull();
});

it("holds a job at a checkpoint that cannot be stored, and then goes on from it", async () => {
  const { database, makeRoom } = fullDatabase();
  const progress = vi.fn(() => createFactStore(database).update(long, {}));
  const run = vi.fn(async (job) => {
    job.progress(0, 2);
    if (!job.checkpoint) job.progress(1, 2, "half");
    return job.checkpoint;
  });
  const onSetback = vi.fn();

  const ending = persistently(run, { progress, signal: new AbortController().signal }, onSetback);
  await vi.waitUntil(() => progress.mock.calls.length > 2, 20_000);
  expect(run).toHaveBeenCalledTimes(1);
  expect(onSetback.mock.calls).toEqual([[expect.stringMatching(/is full/)]]);

  makeRoom();
  expect(await ending).toBe("half");
});
