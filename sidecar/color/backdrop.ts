import { SAMPLES, type Samples, SIDE } from "./samples.ts";

/** In any sRGB channel, whose steps are as large near black as near white. OKLab's are not. */
const FROM_USUAL = 14;
/** A backdrop changes gently. Even a white shirt on white paper has an edge. */
const FROM_NEIGHBOUR = 3;
/** A file with this much transparency has been cut out, and has no backdrop left. Less is a rounded corner. */
const CUT_OUT = 0.15;

const SWATCH = { share: 0.94, chroma: 0.08 };

const isNear = (
  rgb: Uint8Array,
  at: number,
  others: Uint8Array,
  other: number,
  limit: number,
): boolean =>
  Math.abs((rgb[at * 3] as number) - (others[other * 3] as number)) <= limit &&
  Math.abs((rgb[at * 3 + 1] as number) - (others[other * 3 + 1] as number)) <= limit &&
  Math.abs((rgb[at * 3 + 2] as number) - (others[other * 3 + 2] as number)) <= limit;

function borderOf({ opacity }: Samples): number[] {
  const border: number[] = [];
  for (let at = 0; at < SAMPLES; at++) {
    if (opacity[at] === 0) continue;
    const column = at % SIDE;
    const atGridEdge = column === 0 || column === SIDE - 1 || at < SIDE || at >= SAMPLES - SIDE;
    if (
      atGridEdge ||
      !opacity[at - 1] ||
      !opacity[at + 1] ||
      !opacity[at - SIDE] ||
      !opacity[at + SIDE]
    )
      border.push(at);
  }
  return border;
}

/** Marks what has the border's usual color and is joined to the border: a studio's paper, or a plain wall. */
export function backdropOf(samples: Samples): Uint8Array {
  const { rgb, opacity, transparent } = samples;
  const backdrop = new Uint8Array(SAMPLES);
  if (transparent >= CUT_OUT) return backdrop;
  const border = borderOf(samples);
  const usual = Uint8Array.from(
    [0, 1, 2],
    (channel) =>
      new Uint8Array(border.map((at) => rgb[at * 3 + channel] as number)).sort()[
        border.length >> 1
      ] as number,
  );
  const queue: number[] = [];
  function flood(at: number, from: number): void {
    if (backdrop[at] || !opacity[at]) return;
    if (!isNear(rgb, at, usual, 0, FROM_USUAL) || !isNear(rgb, at, rgb, from, FROM_NEIGHBOUR))
      return;
    backdrop[at] = 1;
    queue.push(at);
  }
  for (const at of border) flood(at, at);
  for (let at = queue.pop(); at !== undefined; at = queue.pop()) {
    if (at % SIDE > 0) flood(at - 1, at);
    if (at % SIDE < SIDE - 1) flood(at + 1, at);
    if (at >= SIDE) flood(at - SIDE, at);
    if (at < SAMPLES - SIDE) flood(at + SIDE, at);
  }
  return backdrop;
}

/** Nearly all of one vivid color, which is then the product's. What is left is a label or a watermark. */
export function isSwatch({ lab, opacity }: Samples, backdrop: Uint8Array): boolean {
  let [filled, flooded, chroma] = [0, 0, 0];
  for (let at = 0; at < SAMPLES; at++) {
    filled += opacity[at] as number;
    if (!backdrop[at]) continue;
    flooded++;
    chroma += Math.sqrt((lab[at * 3 + 1] as number) ** 2 + (lab[at * 3 + 2] as number) ** 2);
  }
  return flooded >= SWATCH.share * filled && chroma > SWATCH.chroma * flooded;
}

/** Whether a sample is backdrop or beside it, where an outline mixes the two colors. */
export const touchesBackdrop = (backdrop: Uint8Array, at: number): boolean =>
  Boolean(
    backdrop[at] ||
      backdrop[at - 1] ||
      backdrop[at + 1] ||
      backdrop[at - SIDE] ||
      backdrop[at + SIDE],
  );
