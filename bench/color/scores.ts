import { type Judged, pointAt } from "../../sidecar/color/evaluation.ts";

const BANDS = 10;

const rounded = (share: number | null): number => Number((share ?? 0).toFixed(3));

/** The mean gap between confidence and precision, over ten bands of equal size. */
function calibrationError(surestFirst: Judged[]): number {
  let total = 0;
  for (let band = 0; band < BANDS; band++) {
    const [from, to] = [band, band + 1].map((at) => Math.round((at * surestFirst.length) / BANDS));
    const gaps = surestFirst
      .slice(from, to)
      .map(({ name, truth, confidence }) => confidence - Number(name === truth));
    total += Math.abs(gaps.reduce((sum, gap) => sum + gap, 0));
  }
  return total / surestFirst.length;
}

/** One row of a table. */
export function scoresOf(judged: Judged[], threshold: number): Record<string, number> {
  const surestFirst = judged.toSorted((a, b) => b.confidence - a.confidence);
  const { precision, coverage } = pointAt(judged, threshold);
  return {
    photos: judged.length,
    "at 67%": rounded(
      pointAt(surestFirst.slice(0, Math.round(0.67 * judged.length)), -Infinity).precision,
    ),
    "at 100%": rounded(pointAt(judged, -Infinity).precision),
    "at threshold": rounded(precision),
    coverage: rounded(coverage),
    "calibration error": rounded(calibrationError(surestFirst)),
  };
}
