export interface Turn {
  /** Resolves when every earlier write to one of the same documents has been answered. */
  ready: Promise<unknown>;
  release(): void;
}

/** Keeps a write with a slow image from landing after a later write to the same document. */
export interface WriteOrder {
  take(documents: Set<string>): Turn;
  isTaken(document: string): boolean;
}

/** `index` is the concrete one, because an alias is another name for the same document. */
export const documentKey = (index: string, id: string): string => `${index}/${id}`;

export function createWriteOrder(): WriteOrder {
  const latest = new Map<string, Promise<void>>();

  function take(documents: Set<string>): Turn {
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
  }

  return { take, isTaken: (document) => latest.has(document) };
}
