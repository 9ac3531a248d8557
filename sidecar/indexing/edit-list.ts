import { type Edit, growthOf, Splicer } from "../proxy/splice.ts";
import { eachInTurns } from "./in-turns.ts";

const STRETCH_BYTES = 128 * 1024;

/**
 * The edits of one large body, in any order. They lie flat, by the stretch that they start in, so
 * that a million take little memory, and can be sorted and applied a few at a time.
 */
export class EditList {
  readonly #stretches = new Map<number, (number | Edit["text"])[]>();
  growth = 0;

  get isEmpty(): boolean {
    return this.#stretches.size === 0;
  }

  add(edits: Edit[], growth = growthOf(edits)): void {
    this.growth += growth;
    for (const { start, end, text } of edits) {
      const stretch = Math.floor(start / STRETCH_BYTES);
      const flat = this.#stretches.get(stretch);
      if (flat) flat.push(start, end, text);
      else this.#stretches.set(stretch, [start, end, text]);
    }
  }

  #editsIn(stretch: number): Edit[] {
    const flat = this.#stretches.get(stretch) ?? [];
    this.#stretches.delete(stretch);
    const edits: Edit[] = [];
    for (let at = 0; at < flat.length; at += 3)
      edits.push({ start: flat[at], end: flat[at + 1], text: flat[at + 2] } as Edit);
    return edits.sort((a, b) => a.start - b.start);
  }

  /** In order. An empty edit ends each stretch, so that no copy is longer than one. */
  *#steps(length: number): Generator<Edit> {
    let read = 0;
    for (let stretch = 0; stretch * STRETCH_BYTES <= length; stretch++) {
      for (const edit of this.#editsIn(stretch)) {
        read = edit.end;
        yield edit;
      }
      const end = Math.min((stretch + 1) * STRETCH_BYTES, length);
      if (end > read) yield { start: end, end, text: "" };
    }
  }

  /** Uses the edits up. */
  async applyTo(bytes: Buffer): Promise<Buffer> {
    const splicer = new Splicer(bytes, this.growth);
    await eachInTurns(this.#steps(bytes.length), (edit) => splicer.apply(edit));
    return splicer.finish();
  }
}
