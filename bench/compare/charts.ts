import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type EChartsOption, init } from "echarts";
import { TARGET } from "./peers.ts";
import type { Timing } from "./timing.ts";

const LOWEST_PRECISION = 0.9;
/** Okabe and Ito's, which the color-blind can tell apart. */
const COLORS = ["#d55e00", "#e69f00", "#0072b2", "#56b4e9", "#009e73", "#999999", "#cc79a7"];

/** A peer's name without its settings. */
const familyOf = ({ name }: Timing): string => name.split(" (")[0] as string;

function draw(folder: string, file: string, title: string, option: EChartsOption): void {
  const chart = init(null, null, { renderer: "svg", ssr: true, width: 760, height: 400 });
  const look = {
    animation: false,
    backgroundColor: "#fff",
    color: COLORS,
    textStyle: { fontFamily: "Arial, sans-serif" },
    legend: { bottom: 4 },
  };
  chart.setOption({ ...look, title: { text: title, textStyle: { fontSize: 15 } }, ...option });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${file}.svg`), chart.renderToSVGString());
  chart.dispose();
}

/** Of each peer, the settings that no other beats in both time and precision. */
export function drawFrontier(folder: string, file: string, title: string, all: Timing[]): void {
  const shown = all.filter(({ precision = 0 }) => precision >= LOWEST_PRECISION);
  const series = [...new Set(shown.map(familyOf))].map((name, at) => {
    const own = shown.filter((each) => familyOf(each) === name).sort((a, b) => a.p50 - b.p50);
    const best = own.filter(({ precision = 0 }, place) =>
      own.slice(0, place).every((faster) => (faster.precision ?? 0) < precision),
    );
    const line = {
      symbol: "none",
      data: at === 0 ? [{ yAxis: TARGET }] : [],
      lineStyle: { color: "#666" },
    };
    const data = best.map(({ p50, precision }) => [p50, precision]);
    return {
      name,
      type: "line" as const,
      data,
      symbol: "circle",
      symbolSize: best.length > 1 ? 5 : 12,
      markLine: line,
    };
  });
  draw(folder, file, title, {
    xAxis: { type: "log", logBase: 2, name: "Median, ms", nameLocation: "middle" },
    yAxis: { name: "Precision@100", nameLocation: "middle", min: LOWEST_PRECISION, max: 1 },
    series,
  });
}

/** The timings of each group are of the same contenders, in the same order. */
export function drawBars(
  folder: string,
  file: string,
  title: string,
  groups: Map<string, Timing[]>,
): void {
  const all = [...groups.values()];
  const series = all[0]?.map((first, at) => ({
    name: familyOf(first),
    type: "bar" as const,
    data: all.map((timings) => timings[at]?.p50),
  }));
  draw(folder, file, title, {
    xAxis: {
      type: "category",
      data: [...groups.keys()].map((name) => name.replace(", ", ",\n")),
      axisLabel: { interval: 0 },
    },
    yAxis: { name: "Median, ms", nameLocation: "middle" },
    series,
  });
}
