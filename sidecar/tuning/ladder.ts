/** Walks one codebook's settings from narrow to wide, to find the fastest that is precise enough. */
import { MAX_SHARE, type ProbeSettings } from "../search/plans.ts";
import type { Codebook } from "../tokens/codebook.ts";
import { sharesToTry, thresholdsToTry } from "../tokens/shapes.ts";

const OVERSAMPLE = { least: 1.2, usual: 2, more: 4, most: 10 };
/** A setting this much slower than one that passes will not win by being widened. */
const HOPELESS = 1.5;

export interface Rung {
  settings: ProbeSettings;
  passes: boolean;
  ms: number;
}

/** Only shares above `floor` are tried. */
export async function climb(
  codebook: Codebook,
  floor: number,
  measure: (settings: ProbeSettings) => Promise<Rung>,
): Promise<ProbeSettings | undefined> {
  const shares = sharesToTry(codebook, MAX_SHARE).filter((share) => share > floor);
  const passing: Rung[] = [];
  const best = (): Rung | undefined => passing.toSorted((a, b) => a.ms - b.ms)[0];

  async function attempt(settings: ProbeSettings): Promise<Rung> {
    const rung = await measure(settings);
    if (rung.passes) passing.push(rung);
    return rung;
  }

  async function widen(t: number, oversample: number, from = 0): Promise<void> {
    for (const share of shares.filter((each) => each >= from)) {
      const { passes, ms } = await attempt({ codebook: codebook.id, share, t, oversample });
      if (passes || ms > HOPELESS * (best()?.ms ?? Infinity)) return;
    }
  }

  await widen(1, OVERSAMPLE.usual);
  // Among near-duplicates it is the rescoring that falls short, however wide the probe.
  if (!best()) await widen(1, OVERSAMPLE.most);
  for (const t of thresholdsToTry(codebook.m).slice(1)) {
    const before = best()?.settings;
    if (!before) break;
    // A higher threshold only loses candidates, so no narrower share can pass.
    await widen(t, before.oversample, before.share);
    if (best()?.settings === before) break;
  }
  const found = best()?.settings;
  if (!found) return undefined;
  await attempt({ ...found, oversample: OVERSAMPLE.least });
  const narrower = shares.findLast((share) => share < found.share);
  if (narrower) await attempt({ ...found, share: narrower, oversample: OVERSAMPLE.more });
  return best()?.settings;
}
