import { DocumentSet, hashOf } from "./document-set.ts";

export interface Turn {
  /** Resolves when every earlier write to one of the same documents has been answered. */
  ready: Promise<unknown>;
  release(): void;
}

/** Keeps a write with a slow image from landing after a later write to the same document. */
export interface WriteOrder {
  take(documents: Set<string> | DocumentSet): Turn;
  isTaken(document: string): boolean;
}

/** `index` is the concrete one, because an alias is another name for the same document. */
export const documentKey = (index: string, id: string): string => `${index}/${id}`;

function hashed(keys: Set<string>): DocumentSet {
  const documents = new DocumentSet(keys.size);
  for (const key of keys) documents.add(hashOf(key));
  return documents;
}

export function createWriteOrder(): WriteOrder {
  const inFlight = new Map<DocumentSet, Promise<void>>();

  async function afterEarlier(documents: DocumentSet): Promise<void> {
    // The latest first: by the time that it has been answered, most of the others have too.
    for (const [earlier, answered] of [...inFlight].reverse()) {
      if (inFlight.has(earlier) && (await earlier.meets(documents))) await answered;
    }
  }

  function take(wanted: Set<string> | DocumentSet): Turn {
    const documents = wanted instanceof Set ? hashed(wanted) : wanted;
    const ready = afterEarlier(documents);
    let finish = (): void => {};
    const answered = new Promise<void>((resolve) => {
      finish = resolve;
    });
    inFlight.set(documents, answered);
    return {
      ready,
      release() {
        inFlight.delete(documents);
        finish();
      },
    };
  }

  function isTaken(document: string): boolean {
    const hash = hashOf(document);
    return [...inFlight.keys()].some((documents) => documents.has(hash));
  }

  return { take, isTaken };
}
