import { ROOT, type Stored } from "../profiles/stored-shape.ts";
import { type Edit, editMembers, growthOf } from "../proxy/splice.ts";
import { type Document, isAddedField } from "./documents.ts";
import type { Draft } from "./drafts.ts";
import { inTurns } from "./in-turns.ts";

export interface Fitted {
  edits: Edit[];
  lightened: boolean;
  /** Documents for which even the barest marker did not fit. */
  unmarked: number;
}

interface Option {
  edits: Edit[];
  growth: number;
}

function optionOf({ json, members }: Document, added: Stored | undefined): Option {
  const edits = editMembers(
    json,
    isAddedField,
    added && `"${ROOT}":${JSON.stringify(added)}`,
    members,
  );
  return { edits, growth: growthOf(edits) };
}

const totalGrowth = (options: Option[]): number =>
  options.reduce((sum, { growth }) => sum + growth, 0);

/**
 * The edits that grow a request by no more than `room`. Every document gets a marker before any
 * gets its vectors.
 */
export async function fit(drafts: Draft[], room: number): Promise<Fitted> {
  const full = await inTurns(drafts, ({ document, added }) => optionOf(document, added));
  if (totalGrowth(full) <= room)
    return { edits: full.flatMap(({ edits }) => edits), lightened: false, unmarked: 0 };

  const ladders = await inTurns(drafts, ({ document, lighter }, at) => {
    const [marker, bare] = lighter().map((added) => optionOf(document, added)) as [Option, Option];
    const whole = full[at] as Option;
    // A product with no image, or a failed one, may take less room than a marker would.
    return [bare, marker, whole].map((option) => (whole.growth <= option.growth ? whole : option));
  });
  const chosen: (Option | undefined)[] = [];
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
  const marked = chosen.filter((option) => option !== undefined);
  return {
    edits: marked.flatMap(({ edits }) => edits),
    lightened: true,
    unmarked: drafts.length - marked.length,
  };
}

/** Edits that are made at once, while there is room, so that their documents need not be kept. */
export class Markers {
  readonly edits: Edit[] = [];
  unmarked = 0;
  room: number;

  constructor(room: number) {
    this.room = room;
  }

  add(document: Document, marker: Stored): void {
    const { edits, growth } = optionOf(document, marker);
    if (growth > this.room) this.unmarked++;
    else {
      this.room -= growth;
      this.edits.push(...edits);
    }
  }
}
