import { createHash } from "node:crypto";
import type { Photo } from "../model.ts";

/** A product whose color is known. */
export interface Example {
  color: string;
  photos: Photo[];
  /** Products of one group, as those that share a photo, are never split up. */
  group: string;
}

export interface Split {
  training: Example[];
  /** Sets the calibration and the threshold. */
  validation: Example[];
  /** Only measured. */
  test: Example[];
}

/** Commonest first. */
export function countColors(examples: Example[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { color } of examples) counts.set(color, (counts.get(color) ?? 0) + 1);
  return new Map([...counts].sort(([, a], [, b]) => b - a));
}

/** Dealt out color by color, so that a rare color is in each part. */
const PARTS: (keyof Split)[] = ["test", "validation", "training", "training", "training"];

export function splitExamples(examples: Example[], seed: number): Split {
  const split: Split = { training: [], validation: [], test: [] };
  const drawn = examples
    .map((example) => ({
      example,
      lot: createHash("sha256").update(`${seed} ${example.group}`).digest("hex"),
    }))
    .sort((a, b) => a.lot.localeCompare(b.lot, "en"));
  const partOfGroup = new Map<string, keyof Split>();
  const groupsOfColor = new Map<string, number>();
  for (const { example } of drawn) {
    const { group, color } = example;
    const turn = groupsOfColor.get(color) ?? 0;
    if (!partOfGroup.has(group)) {
      partOfGroup.set(group, PARTS[turn % PARTS.length] as keyof Split);
      groupsOfColor.set(color, turn + 1);
    }
    split[partOfGroup.get(group) as keyof Split].push(example);
  }
  return split;
}
