import type { Logger } from "pino";
import { isDiskFull } from "../disk.ts";
import type { FactStore, IndexFacts } from "./index-facts.ts";
import type { Reserve } from "./reserve.ts";

const RETRY_MS = 2_000;

/** `swept` is left out: without it the repair only reads some products again. */
type Noted = Omit<IndexFacts, "swept">;

/**
 * Stores what a full disk refused as soon as there is room, and until then notes it in `reserve`. An
 * index's versioning is learnt once, and a restart without it would leave pending documents
 * waiting, or rewrite them the wrong way.
 */
export function lasting<Store extends FactStore>(
  store: Store,
  log: Logger,
  reserve?: Reserve,
): Store & { close(): void } {
  const unsaved = new Set<string>();

  function note(): void {
    const noted = [...unsaved].map(store.get).map(({ swept, ...facts }): Noted => facts);
    reserve?.write(JSON.stringify(noted));
  }

  /** Whether the disk took it. */
  function stores(uuid: string, changes: Partial<IndexFacts>): boolean {
    try {
      store.update(uuid, changes);
      return true;
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      if (unsaved.size === 0) log.warn("the disk is full: facts about indices wait for room");
      unsaved.add(uuid);
      return false;
    }
  }

  const update: FactStore["update"] = (uuid, changes) => {
    if (!stores(uuid, changes) || unsaved.delete(uuid)) note();
  };

  try {
    for (const facts of JSON.parse(reserve?.read() || "[]") as Noted[]) stores(facts.uuid, facts);
    note();
  } catch (error) {
    log.error({ err: error }, "the facts that waited for room on the disk cannot be taken up");
  }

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
