/** Finishes pending documents. It keeps no queue: it finds them by their marker, also after a crash. */
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { reasonOf } from "../../cluster/client.ts";
import { type CoveredIndex, isMapped } from "../../profiles/coverage.ts";
import type { Layout } from "../../profiles/stored-shape.ts";
import type { Background } from "./background.ts";
import { every } from "./every.ts";
import { createLaneRunner } from "./pending-lane.ts";
import { hostsWithWork } from "./pending-queue.ts";

const TICK_MS = 500;
/** With no sign of pending documents, a profile is looked at this rarely. */
const IDLE_LOOK_MS = 30_000;
/** Pending documents show at the index's next refresh, so looking goes on for a while. */
const ALERT_MS = 60_000;
/** Each lane takes one host's documents in one index, so a slow host holds up only its own. */
const LANES = 16;
const REST_AFTER_ERROR_MS = 10_000;
const REST_WHILE_OTHERS_WORK_MS = 2_000;

export interface PendingWorker {
  wake(profile: string): void;
  /** Resolves once `signal` has aborted and all work has stopped. */
  run(signal: AbortSignal): Promise<void>;
}

export function createPendingWorker(background: Background, log: Logger): PendingWorker {
  const { client, registry, profiles, versionings, team } = background;
  const runLane = createLaneRunner(background);
  const alertUntil = new Map<string, number>();
  const lookedAt = new Map<string, number>();
  const lanes = new Map<string, Promise<void>>();
  /** When each lane may start again. The one that has waited longest goes first. */
  const restingUntil = new LRUCache<string, number>({ max: 10_000 });
  const reported = new LRUCache<string, true>({ max: 100, ttl: 10 * 60_000 });
  const wake = (profile: string): void => void alertUntil.set(profile, Date.now() + ALERT_MS);

  function report(reason: string): void {
    if (!reported.has(reason)) log.warn(`pending documents are waiting: ${reason}`);
    reported.set(reason, true, { noUpdateTTL: true });
  }

  async function lanesWanted(
    layout: Layout,
    signal: AbortSignal,
  ): Promise<{ key: string; index: CoveredIndex; host: number }[]> {
    const { name } = layout.profile;
    const now = Date.now();
    if (now > (alertUntil.get(name) ?? 0) && now - (lookedAt.get(name) ?? 0) < IDLE_LOOK_MS)
      return [];
    lookedAt.set(name, now);
    const indices = (await profiles.indicesOf(layout)).filter(isMapped);
    const wanted = indices.map(async (index) => {
      const hosts = await hostsWithWork(client, index, signal).catch(
        (error) => void (signal.aborted || report(reasonOf(error))),
      );
      const { refusal } = versionings.safetyOf(index);
      if (hosts && refusal) report(refusal);
      if (!hosts || refusal) return [];
      if (hosts.length > 0) wake(name);
      return hosts.map((host) => ({ key: `${index.uuid} ${host}`, index, host }));
    });
    return (await Promise.all(wanted)).flat();
  }

  async function tick(signal: AbortSignal): Promise<void> {
    const looks = registry.all().map((layout) =>
      lanesWanted(layout, signal).catch((error) => {
        report(reasonOf(error));
        return [];
      }),
    );
    const restOf = ({ key }: { key: string }): number => restingUntil.get(key) ?? 0;
    const startable = (await Promise.all(looks))
      .flat()
      .filter((lane) => !lanes.has(lane.key) && restOf(lane) <= Date.now())
      .sort((a, b) => restOf(a) - restOf(b));
    for (const { key, index, host } of startable.slice(0, LANES - lanes.size)) {
      const lane = runLane(index, host, signal).then(
        (onlyOthers) => (onlyOthers ? REST_WHILE_OTHERS_WORK_MS : 0),
        (error) => {
          if (!signal.aborted) report(reasonOf(error));
          return REST_AFTER_ERROR_MS;
        },
      );
      lanes.set(
        key,
        lane.then((restMs) => {
          restingUntil.set(key, Date.now() + restMs);
          lanes.delete(key);
        }),
      );
    }
  }

  function wakeAll(): void {
    for (const { profile } of registry.all()) wake(profile.name);
  }

  async function run(signal: AbortSignal): Promise<void> {
    // What was written just before a crash may not show until the next refresh.
    wakeAll();
    team.onAnnounced(wakeAll);
    await every(TICK_MS, signal, () => tick(signal));
    await Promise.all(lanes.values());
  }

  return { wake, run };
}
