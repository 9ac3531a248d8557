const RECENT_MS = 1_000;

/** Lets background work make way for clients. */
export interface Traffic {
  note(): void;
  isRecent(): boolean;
}

export function createTraffic(): Traffic {
  let lastAt = -Infinity;
  return {
    note() {
      lastAt = performance.now();
    },
    isRecent: () => performance.now() - lastAt < RECENT_MS,
  };
}
