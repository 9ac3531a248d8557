import type { Logger } from "pino";
import { isDiskFull } from "../disk.ts";
import type { FactStore } from "./index-facts.ts";

const RETRY_MS = 2_000;

/**
 * Stores what a full disk refused as soon as there is room. An index's versioning is learnt once,
 * and a restart without it would leave pending documents waiting, or rewrite them the wrong way.
 */
export function lasting<Store extends FactStore>(
  store: Store,
  log: Logger,
): Store & { close(): void } {
  const unsaved = new Set<string>();

  const update: FactStore["update"] = (uuid, changes) => {
    try {
      store.update(uuid, changes);
      unsaved.delete(uuid);
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      if (unsaved.size === 0) log.warn("the disk is full: facts about indices wait in memory");
      unsaved.add(uuid);
    }
  };

  function save(): void {
    try {
      for (const uuid of unsaved) update(uuid, {});
    } catch (error) {
      log.error({ err: error }, "facts about indices cannot be stored");
    }
  }

  const saving = setInterval(save, RETRY_MS).unref();
  function close(): void {
    clearInterval(saving);
    save();
  }
  return { ...store, update, close };
}
