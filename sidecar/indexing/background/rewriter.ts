/** The one way that background work changes the shop's documents: read, revise, write, repeat. */
import { setTimeout } from "node:timers/promises";
import type { CoveredIndex } from "../../profiles/coverage.ts";
import type { Change, Outcome, WriteChanges } from "./conditional-write.ts";
import type { Patch } from "./operations.ts";
import type { ReadDocuments, Reference, StoredDocument } from "./read-documents.ts";

/** With the pauses between them, these outlast a write that waits for its images. */
const ATTEMPTS = 12;
const FIRST_PAUSE_MS = 20;
const MAX_PAUSE_MS = 2_000;
/** While clients are being served, a page rests for this many times as long as it kept the cluster busy. */
const REST_WHEN_BUSY = 3;

/** The change that each document needs, if any. Called again for those that changed meanwhile. */
export type Revise = (documents: StoredDocument[]) => Promise<(Patch | undefined)[]>;

/** A document that has been deleted has no outcome. */
export type Rewrite = (
  index: CoveredIndex,
  references: Reference[],
  revise: Revise,
  signal: AbortSignal,
) => Promise<Outcome[]>;

export function createRewriter(
  read: ReadDocuments,
  write: WriteChanges,
  clientsAreActive: () => boolean,
): Rewrite {
  async function attempt(
    index: CoveredIndex,
    references: Reference[],
    revise: Revise,
    signal: AbortSignal,
  ): Promise<Outcome[]> {
    const started = performance.now();
    const documents = await read(index, references, { withSource: true, signal });
    const readMs = performance.now() - started;
    const patches = await revise(documents);
    signal.throwIfAborted();

    const resumed = performance.now();
    const changes: Change[] = [];
    const outcomes: Outcome[] = [];
    for (const [at, document] of documents.entries()) {
      const patch = patches[at];
      if (patch !== undefined) changes.push({ document, patch });
      else
        outcomes.push({
          result: "unchanged",
          reference: { id: document.id, routing: document.routing },
        });
    }
    if (changes.length > 0) outcomes.push(...(await write(index, changes, signal)));
    if (clientsAreActive()) {
      await setTimeout(REST_WHEN_BUSY * (readMs + performance.now() - resumed), undefined, {
        signal,
      });
    }
    return outcomes;
  }

  return async (index, references, revise, signal) => {
    const settled: Outcome[] = [];
    let outcomes = await attempt(index, references, revise, signal);
    for (let tried = 1; tried < ATTEMPTS; tried++) {
      const contended = outcomes.filter(({ result }) => result === "contended");
      if (contended.length === 0) break;
      settled.push(...outcomes.filter(({ result }) => result !== "contended"));
      await setTimeout(Math.min(MAX_PAUSE_MS, FIRST_PAUSE_MS * 2 ** tried), undefined, { signal });
      outcomes = await attempt(
        index,
        contended.map(({ reference }) => reference),
        revise,
        signal,
      );
    }
    return [...settled, ...outcomes];
  };
}
