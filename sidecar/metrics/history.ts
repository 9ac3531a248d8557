/** Each range has buckets of its own, and keeps only those that it shows. That bounds the history. */
import type { Logger } from "pino";
import { inTurns } from "../indexing/in-turns.ts";
import type { LatencyStore } from "../store/latency.ts";
import { emptyTally, type Figures, figuresOf, mergeTally, type Tally } from "./tally.ts";
import { KINDS, type Kind } from "./timer.ts";

export const RANGE_NAMES = ["15m", "1h", "6h", "24h", "7d", "30d"] as const;
export type Range = (typeof RANGE_NAMES)[number];

/** In seconds. Every step is a multiple of the first. */
const RANGES: Record<Range, { step: number; points: number }> = {
  "15m": { step: 5, points: 180 },
  "1h": { step: 20, points: 180 },
  "6h": { step: 120, points: 180 },
  "24h": { step: 600, points: 144 },
  "7d": { step: 3_600, points: 168 },
  "30d": { step: 14_400, points: 180 },
};
const FINEST = RANGES["15m"];
export const SAVE_EVERY_MS = FINEST.step * 1000;

/** The cache and the model's queue serve every kind of request, so they have a series apart. */
type Series = Kind | "images";

/** Of the shortest bucket. */
export type Saved = { start: number; series: string; tally: Tally };

/** A bare series is of all sidecars together. */
const seriesOf = (sidecar: string | undefined, series: string): string =>
  sidecar === undefined ? series : `${sidecar}/${series}`;

export interface Chart {
  step_seconds: number;
  points: (Figures & { at: string })[];
  overall: Figures;
  kinds: Record<Kind, number>;
}

export interface History {
  /** The tally to add to, in memory. */
  current(series: Series): Tally;
  /** Never throws. What cannot be stored is kept for the next try, for up to 15 minutes. */
  save(): void;
  /** Among several sidecars: keeps our own figures under this name too, and hands on what is saved. */
  share(name: string, onSaved?: (rows: Saved[]) => void): void;
  /** Another sidecar's figures. */
  add(sidecar: string, rows: Saved[]): void;
  /** With no kind, of all that clients sent. With no sidecar, of all together. */
  chart(range: Range, kind?: Kind, sidecar?: string): Promise<Chart>;
}

const startOf = (seconds: number, step: number): number => Math.floor(seconds / step) * step;
const firstOf = (seconds: number, { step, points }: typeof FINEST): number =>
  startOf(seconds, step) - (points - 1) * step;

export function createHistory(store: LatencyStore<Tally>, log: Logger, now = Date.now): History {
  const unsaved = new Map<number, Map<Series, Tally>>();
  let failing = false;
  let own: { name: string; onSaved?: (rows: Saved[]) => void } | undefined;

  function current(series: Series): Tally {
    const start = startOf(now() / 1000, FINEST.step);
    const bucket = unsaved.get(start) ?? new Map<Series, Tally>();
    const tally = bucket.get(series) ?? emptyTally();
    unsaved.set(start, bucket.set(series, tally));
    return tally;
  }

  const unsavedRows = (step: number) =>
    [...unsaved].flatMap(([start, bucket]) =>
      [...bucket].map(([series, tally]) => ({ step, start: startOf(start, step), series, tally })),
    );

  function write(sidecar: string | undefined, rows: Saved[]): void {
    for (const range of Object.values(RANGES)) {
      const { step } = range;
      for (const { start, series: bare, tally } of rows) {
        for (const series of new Set([bare, seriesOf(sidecar, bare)])) {
          const key = { step, start: startOf(start, step), series };
          store.put({ ...key, tally: mergeTally(store.get(key) ?? emptyTally(), tally) });
        }
      }
      store.dropBefore(step, firstOf(now() / 1000, range));
    }
  }
  const add = (...given: Parameters<typeof write>): void => store.atomically(() => write(...given));

  function save(): void {
    if (unsaved.size === 0) return;
    try {
      const rows = unsavedRows(FINEST.step);
      add(own?.name, rows);
      unsaved.clear();
      own?.onSaved?.(rows);
      failing = false;
    } catch (error) {
      if (!failing) log.warn({ err: error }, "the latency history cannot be stored");
      failing = true;
      const oldest = firstOf(now() / 1000, FINEST);
      for (const start of unsaved.keys()) if (start < oldest) unsaved.delete(start);
    }
  }

  /** A point at a time, since a whole chart would hold up searches for a tenth of a second. */
  async function chart(range: Range, kind?: Kind, sidecar?: string): Promise<Chart> {
    const seconds = now() / 1000;
    const { step, points } = RANGES[range];
    const window = { step, from: firstOf(seconds, RANGES[range]), to: seconds };
    const ofClients = KINDS.filter((each) => each !== "background_image");
    const shown: string[] = ["images", ...(kind ? [kind] : ofClients)];
    const named = (series: string): string => seriesOf(sidecar, series);
    const inMemory = () =>
      sidecar === undefined || sidecar === own?.name ? unsavedRows(step) : [];
    const requests = store.requestsWithin(window);
    for (const { start, series, tally } of inMemory()) {
      if (start >= window.from && start <= seconds)
        requests.set(named(series), (requests.get(named(series)) ?? 0) + tally.requests);
    }
    const kinds = Object.fromEntries(KINDS.map((each) => [each, requests.get(named(each)) ?? 0]));

    const overall = emptyTally();
    const starts = Array.from({ length: points }, (_, at) => window.from + at * step);
    const charted = await inTurns(starts, (start) => {
      const fresh = inMemory().filter((row) => row.start === start && shown.includes(row.series));
      const rows = [...store.within({ step, from: start, to: start }, shown.map(named)), ...fresh];
      const tally = rows.reduce((sum, row) => mergeTally(sum, row.tally), emptyTally());
      mergeTally(overall, tally);
      // The last bucket is still being filled.
      const lasted = Math.max(1, Math.min(step, seconds - start));
      return { at: new Date(start * 1000).toISOString(), ...figuresOf(tally, lasted) };
    });
    return {
      step_seconds: step,
      points: charted,
      overall: figuresOf(overall, seconds - window.from),
      kinds: kinds as Chart["kinds"],
    };
  }

  const share: History["share"] = (name, onSaved) => {
    own = { name, onSaved };
  };
  return { current, save, share, add, chart };
}
