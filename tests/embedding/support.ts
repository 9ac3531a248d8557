import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "lookalike-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The inputs of the reference vectors. */
export function pattern(k) {
  const pixels = new Uint8Array(224 * 224 * 3);
  for (let y = 0; y < 224; y++) {
    for (let x = 0; x < 224; x++) {
      const square = (Math.floor(x / 28) + Math.floor(y / 28) + k) % 2;
      pixels.set([x * (k + 1) + y, 2 * y + 40 * k, square * 200 + 20], (y * 224 + x) * 3);
    }
  }
  return pixels;
}

export const dot = (left, right) => left.reduce((sum, value, i) => sum + value * right[i], 0);
