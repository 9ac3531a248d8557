export interface Turn {
  /** Resolves when every earlier write to one of the same documents has been answered. */
  ready: Promise<unknown>;
  release(): void;
}

/** Keeps a write with a slow image from landing after a later write to the same document. */
export function createWriteOrder(): (documents: Set<string>) => Turn {
  const latest = new Map<string, Promise<void>>();
  return (documents) => {
    let finish = (): void => {};
    const finished = new Promise<void>((resolve) => {
      finish = resolve;
    });
    const earlier = new Set<Promise<void> | undefined>();
    for (const document of documents) {
      earlier.add(latest.get(document));
      latest.set(document, finished);
    }
    return {
      ready: Promise.all(earlier),
      release() {
        for (const document of documents) {
          if (latest.get(document) === finished) latest.delete(document);
        }
        finish();
      },
    };
  };
}
