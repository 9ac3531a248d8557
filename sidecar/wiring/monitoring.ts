/** Wires up the metrics and the latency history for the composition root. */
import type { Logger } from "pino";
import { Registry } from "prom-client";
import { sum } from "simple-statistics";
import type { Embedders } from "../embedding/embedders.ts";
import { createHistory, type History, SAVE_EVERY_MS } from "../metrics/history.ts";
import { createMonitor, type Monitor } from "../metrics/monitor.ts";
import type { Database } from "../store/database.ts";
import { createLatencyStore } from "../store/latency.ts";

export interface Monitoring {
  registry: Registry;
  history: History;
  monitor: Monitor;
  /** Stores what is left. */
  close(): void;
}

export function createMonitoring(
  database: Database,
  embedders: Embedders,
  log: Logger,
): Monitoring {
  const registry = new Registry();
  const history = createHistory(createLatencyStore(database), log);
  const queued = () =>
    Object.fromEntries(
      embedders.list().map((each) => [each.model.id, sum(Object.values(each.queued()))]),
    );
  const monitor = createMonitor(registry, history, queued);
  const saving = setInterval(() => {
    // A queue that stands still gets no new image to report it.
    monitor.lookAtQueue();
    history.save();
  }, SAVE_EVERY_MS).unref();
  function close(): void {
    clearInterval(saving);
    history.save();
  }
  return { registry, history, monitor, close };
}
