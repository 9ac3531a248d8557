import { expect, it } from "vitest";
import { trendsOf } from "../../bench/faults/flatness.ts";

const notFlat = (heapAt) =>
  trendsOf(
    Array.from({ length: 400 }, (_, at) => ({
      rssMb: 200,
      modelRssMb: 300,
      handles: 40,
      dataMb: 6,
      heapMb: heapAt(at),
    })),
  ).flatMap(({ title, flat }) => (flat ? [] : title));
const garbage = (at) => 3 * (at % 20);

it("passes a heap that warms up and is collected, and fails one that leaks", () => {
  expect(notFlat((at) => Math.min(at, 120) + garbage(at))).toEqual([]);
  expect(notFlat((at) => at / 15 + garbage(at))).toEqual(["Heap, MB"]);
  expect(notFlat(() => Number.NaN)).toEqual(["Heap, MB"]);
});
