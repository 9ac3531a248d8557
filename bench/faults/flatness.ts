import { median } from "simple-statistics";

/** The bounded caches fill, and the heap finds its size, in this share of the run. */
const WARM_UP = 0.4;

/** How far each may rise from the first quarter after the warm-up to the last. */
export const MEASURES = {
  rssMb: { title: "Sidecar, resident MB", allowed: 30, level: median },
  modelRssMb: { title: "Model's process, resident MB", allowed: 30, level: median },
  // The lowest reading is the one nearest to a collection.
  heapMb: { title: "Heap, MB", allowed: 8, level: (values: number[]) => Math.min(...values) },
  handles: { title: "Open files and sockets", allowed: 20, level: median },
  dataMb: { title: "Data folder, MB", allowed: 3, level: median },
};

export type Sample = Record<keyof typeof MEASURES, number>;

export interface Trend {
  title: string;
  early: number;
  late: number;
  allowed: number;
  flat: boolean;
}

export function trendsOf(samples: Sample[]): Trend[] {
  const settled = samples.slice(Math.floor(samples.length * WARM_UP));
  const quarter = Math.floor(settled.length / 4);
  if (quarter < 2) throw new Error("the soak was too short to judge");
  return Object.entries(MEASURES).map(([key, { title, allowed, level }]) => {
    const values = settled.map((sample) => sample[key as keyof Sample]);
    const [early, late] = [level(values.slice(0, quarter)), level(values.slice(-quarter))];
    return { title, early, late, allowed, flat: late - early <= allowed };
  });
}
