import { LRUCache } from "lru-cache";

const MAX_ENTRIES = 10_000;

interface Entry<Value> {
  value: Promise<Value>;
  askedAt: number;
  /** Unknown until the value has loaded. */
  lifeMs?: number;
  loaded?: Value;
  renewing?: boolean;
}

export interface RecentCache<Value> {
  get(key: string, load: () => Promise<Value>): Promise<Value>;
  /** What `get` would give at once, if anything. */
  ready(key: string, load: () => Promise<Value>): Value | undefined;
  clear(): void;
}

/**
 * Remembers what the cluster said, for no longer than `lifeMs` gives. A value in steady use is
 * renewed in the background halfway through its life, so that requests do not wait for it.
 */
export function createRecentCache<Value>(lifeMs: (value: Value) => number): RecentCache<Value> {
  const entries = new LRUCache<string, Entry<Value>>({ max: MAX_ENTRIES });

  function start(load: () => Promise<Value>): Entry<Value> {
    const entry: Entry<Value> = { askedAt: performance.now(), value: load() };
    entry.value.then(
      (loaded) => Object.assign(entry, { loaded, lifeMs: lifeMs(loaded) }),
      () => Object.assign(entry, { lifeMs: 0 }),
    );
    return entry;
  }

  function living(key: string, load: () => Promise<Value>): Entry<Value> | undefined {
    const known = entries.get(key);
    const spent = known ? (performance.now() - known.askedAt) / (known.lifeMs ?? Infinity) : 1;
    if (!known || !(spent < 1)) return undefined;
    if (spent > 0.5 && !known.renewing) {
      known.renewing = true;
      const renewed = start(load);
      // On failure the entry runs out, and the next request meets the error itself.
      renewed.value.then(
        () => entries.peek(key) === known && entries.set(key, renewed),
        () => {},
      );
    }
    return known;
  }

  function get(key: string, load: () => Promise<Value>): Promise<Value> {
    const entry = living(key, load) ?? start(load);
    entries.set(key, entry);
    return entry.value;
  }

  return { get, ready: (key, load) => living(key, load)?.loaded, clear: () => entries.clear() };
}
