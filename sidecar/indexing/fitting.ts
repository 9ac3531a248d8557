import { storedJson } from "../profiles/status-fields.ts";
import { ROOT, type Stored } from "../profiles/stored-shape.ts";
import { type Edit, editMembers, growthOf } from "../proxy/splice.ts";
import { type Document, isAddedField } from "./documents.ts";
import type { Draft } from "./drafts.ts";
import { EditList } from "./edit-list.ts";
import { eachInTurns, inTurns } from "./in-turns.ts";

interface Option {
  edits: Edit[];
  growth: number;
}

/** Undefined takes the added field away. */
export const memberFor = (added: Stored | undefined): string | undefined =>
  added && `"${ROOT}":${storedJson(added)}`;

function optionOf({ json, members }: Document, text: string | undefined): Option {
  const edits = editMembers(json, isAddedField, text, members);
  return { edits, growth: growthOf(edits) };
}

/** Every document gets a marker before any gets its vectors. Undefined where not even that fits. */
async function lighten(
  drafts: Draft[],
  full: Option[],
  room: number,
): Promise<(Option | undefined)[]> {
  const ladders = await inTurns(drafts, ({ document, lighter }, at) => {
    const [marker, bare] = lighter().map((added) => optionOf(document, memberFor(added))) as [
      Option,
      Option,
    ];
    const whole = full[at] as Option;
    // A product with no image, or a failed one, may take less room than a marker would.
    return [bare, marker, whole].map((option) => (whole.growth <= option.growth ? whole : option));
  });
  const chosen: (Option | undefined)[] = ladders.map(() => undefined);
  let left = room;
  for (const rung of [0, 1, 2]) {
    for (const [at, ladder] of ladders.entries()) {
      const option = ladder[rung] as Option;
      const extra = option.growth - (chosen[at]?.growth ?? 0);
      if (extra > 0 && extra > left) continue;
      left -= extra;
      chosen[at] = option;
    }
  }
  return chosen;
}

/** The edits of one request, which grow it by no more than its room. */
export class Fitting {
  readonly edits = new EditList();
  /** Whether some document got less than it could have. */
  lightened = false;
  /** Documents for which even the barest marker did not fit. */
  unmarked = 0;
  readonly #room: number;
  /** One copy of each marker's text. */
  readonly #texts = new Map<Edit["text"], Edit["text"]>();

  constructor(room: number) {
    this.#room = room;
  }

  /** Decides at once, so that the document need not be kept. */
  mark(document: Document, marker: string | undefined): void {
    const { edits, growth } = optionOf(document, marker);
    this.lightened = true;
    if (growth > 0 && this.edits.growth + growth > this.#room) return void this.unmarked++;
    for (const edit of edits) {
      if (!this.#texts.has(edit.text)) this.#texts.set(edit.text, edit.text);
      edit.text = this.#texts.get(edit.text) as string;
    }
    this.edits.add(edits, growth);
  }

  /** Gives the drafts the room that is left. */
  async fit(drafts: Draft[]): Promise<void> {
    const room = this.#room - this.edits.growth;
    const full = await inTurns(drafts, ({ document, added }) =>
      optionOf(document, memberFor(added)),
    );
    const fits = full.reduce((sum, { growth }) => sum + growth, 0) <= room;
    this.lightened ||= !fits;
    await eachInTurns(fits ? full : await lighten(drafts, full, room), (option) =>
      option ? this.edits.add(option.edits, option.growth) : this.unmarked++,
    );
  }
}
