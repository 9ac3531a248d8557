import { addTo } from "../../learning/dense.ts";

type Tap = { index: number; weight: number };

/**
 * Resizes a square grid of rows, each `width` long, as PyTorch's bicubic `interpolate` does with
 * `align_corners=False`.
 */
export function resizeGrid(
  grid: Float32Array,
  from: number,
  to: number,
  width: number,
  antialias = false,
): Float32Array {
  const tapsFor = antialias ? antialiasedTaps : plainTaps;
  const taps = Array.from({ length: to }, (_, target) => tapsFor(target, from, to));
  const resized = new Float32Array(to * to * width);
  for (const [y, rowTaps] of taps.entries()) {
    for (const [x, columnTaps] of taps.entries()) {
      const target = resized.subarray((y * to + x) * width, (y * to + x + 1) * width);
      for (const row of rowTaps) {
        for (const column of columnTaps) {
          const source = grid.subarray((row.index * from + column.index) * width);
          addTo(target, source, row.weight * column.weight);
        }
      }
    }
  }
  return resized;
}

/** Four neighbours, with the edges repeated. */
function plainTaps(target: number, from: number, to: number): Tap[] {
  const centre = ((target + 0.5) * from) / to - 0.5;
  return [-1, 0, 1, 2].map((offset) => {
    const index = Math.floor(centre) + offset;
    return {
      index: Math.min(from - 1, Math.max(0, index)),
      weight: cubic(Math.abs(centre - index), -0.75),
    };
  });
}

/** The kernel widens as the grid shrinks, and is cut off at the edges. */
function antialiasedTaps(target: number, from: number, to: number): Tap[] {
  const centre = ((target + 0.5) * from) / to - 0.5;
  const taps = Array.from({ length: from }, (_, index) => ({
    index,
    weight: cubic(Math.abs(centre - index) / Math.max(1, from / to), -0.5),
  })).filter(({ weight }) => weight !== 0);
  const total = taps.reduce((sum, { weight }) => sum + weight, 0);
  return taps.map(({ index, weight }) => ({ index, weight: weight / total }));
}

function cubic(distance: number, a: number): number {
  if (distance >= 2) return 0;
  return distance <= 1
    ? ((a + 2) * distance - (a + 3)) * distance ** 2 + 1
    : a * (((distance - 5) * distance + 8) * distance - 4);
}
