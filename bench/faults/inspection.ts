import { bodyOf } from "./http.ts";
import { type Entry, type Held, judge, type Violation } from "./ledger.ts";
import type { Rig } from "./rig.ts";

/** Reads the ledger's documents straight from the cluster, in real time. */
export type Inspect = (ledger: Entry[]) => Promise<Violation[]>;

export function createInspection({ direct, sidecar, photos }: Rig): Inspect {
  const vectors = new Map<number, number[]>();

  /** From the file's bytes, so that nothing which the sidecar remembers by URL has a say. */
  async function vectorOf(index: string, url: string): Promise<number[]> {
    const picture = photos.pictureAt(url);
    const analyze = () =>
      sidecar.call<{ vector: number[] }>(
        "POST",
        `/${index}/_lookalike/analyze`,
        photos.files[picture],
      );
    const vector = vectors.get(picture) ?? (await bodyOf(analyze())).vector;
    vectors.set(picture, vector);
    return vector;
  }

  return async (ledger) => {
    const wanted = { docs: ledger.map(({ index, id }) => ({ _index: index, _id: id })) };
    const { docs } = await bodyOf(
      direct<{ docs: Held[] }>("POST", "/_mget?_source_exclude_vectors=false", wanted),
    );
    const violations: Violation[] = [];
    for (const [at, entry] of ledger.entries()) {
      const held = docs[at];
      if (held?.found === undefined) throw new Error(`could not read ${JSON.stringify(held)}`);
      const violation = await judge(entry, held, (url) => vectorOf(entry.index, url));
      if (violation) violations.push(violation);
    }
    return violations;
  };
}
