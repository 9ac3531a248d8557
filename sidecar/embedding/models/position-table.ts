const CUBIC_A = -0.75;

/**
 * Resizes a square grid of rows, each `width` long, as PyTorch's bicubic `interpolate` does with
 * `align_corners=False`: no antialiasing, and edges repeated.
 */
export function resizeGrid(
  grid: Float32Array,
  from: number,
  to: number,
  width: number,
): Float32Array {
  const taps = Array.from({ length: to }, (_, target) => tapsFor(target, from, to));
  const resized = new Float32Array(to * to * width);
  for (const [y, rowTaps] of taps.entries()) {
    for (const [x, columnTaps] of taps.entries()) {
      const target = resized.subarray((y * to + x) * width, (y * to + x + 1) * width);
      for (const row of rowTaps) {
        for (const column of columnTaps) {
          const source = grid.subarray((row.index * from + column.index) * width);
          addScaled(target, source, row.weight * column.weight);
        }
      }
    }
  }
  return resized;
}

export function addScaled(target: Float32Array, source: Float32Array, scale: number): void {
  for (let i = 0; i < target.length; i++) {
    target[i] = (target[i] as number) + (source[i] as number) * scale;
  }
}

function tapsFor(target: number, from: number, to: number): { index: number; weight: number }[] {
  const centre = ((target + 0.5) * from) / to - 0.5;
  return [-1, 0, 1, 2].map((offset) => {
    const index = Math.floor(centre) + offset;
    return {
      index: Math.min(from - 1, Math.max(0, index)),
      weight: cubic(Math.abs(centre - index)),
    };
  });
}

function cubic(distance: number): number {
  return distance <= 1
    ? ((CUBIC_A + 2) * distance - (CUBIC_A + 3)) * distance ** 2 + 1
    : CUBIC_A * (((distance - 5) * distance + 8) * distance - 4);
}
