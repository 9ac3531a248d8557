/** A soft OKLab histogram. It is stored in documents, so a change to its bins is a new format. */

const LEVELS = 8;
const STEPS = 7;
export const BINS = LEVELS * STEPS * STEPS;

const DARKEST = 0.15;
/** Chroma is on a log scale from here, because the names change fastest near grey. */
const FAINT = 0.025;
const VIVID = 0.22;
const CHROMA_SCALE = 1 / Math.log1p(VIVID / FAINT);

/** Just short of the last bin, so that there is always one above. */
const position = (share: number, bins: number): number =>
  Math.min(0.9999, Math.max(0, share)) * (bins - 1);

/** Shares a sample's weight among the eight bins around its color. */
export function addSample(bins: Float32Array, lab: Float32Array, at: number, weight: number): void {
  const a = lab[at * 3 + 1] as number;
  const b = lab[at * 3 + 2] as number;
  const chroma = Math.sqrt(a * a + b * b) + 1e-6;
  const stretch = (Math.log(1 + chroma / FAINT) * CHROMA_SCALE) / chroma / 2;
  const level = position(((lab[at * 3] as number) - DARKEST) / (1 - DARKEST), LEVELS);
  const row = position(0.5 + a * stretch, STEPS);
  const column = position(0.5 + b * stretch, STEPS);
  const first = ((level | 0) * STEPS + (row | 0)) * STEPS + (column | 0);
  const up = level - (level | 0);
  const down = row - (row | 0);
  const right = column - (column | 0);
  for (let corner = 0; corner < 4; corner++) {
    const bin = first + (corner >> 1) * STEPS * STEPS + (corner & 1) * STEPS;
    const share = weight * (corner >> 1 ? up : 1 - up) * (corner & 1 ? down : 1 - down);
    bins[bin] = (bins[bin] as number) + share * (1 - right);
    bins[bin + 1] = (bins[bin + 1] as number) + share * right;
  }
}
