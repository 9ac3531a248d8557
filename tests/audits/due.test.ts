import { expect, it } from "vitest";
import { dueJobs } from "../../sidecar/audits/due.ts";

const DAY = 86_400_000;
const plan = { name: "probe", codebook: 7, share: 0.05 };
const tuned = { products: 20_000, target: 0.99, codebooks: [7] };
const settled = {
  now: 1_000,
  seenSince: 0,
  products: 20_000,
  productsBefore: 20_000,
  target: 0.99,
  everyHours: 24,
  codebook: 7,
  proven: { tuned },
  plan,
  change: 0,
  audit: { created_at: new Date(0).toISOString(), plan, target: 0.99, change: 0 },
};
const fresh = { proven: {}, plan: { name: "scan" }, audit: undefined };

it.each([
  ["nothing has changed", {}, []],
  ["a day has passed", { now: DAY }, ["audit"]],
  ["there is no schedule", { now: DAY, everyHours: 0 }, []],
  ["a new index is small", { ...fresh, products: 900, productsBefore: 900 }, []],
  ["a new index is still being filled", { ...fresh, productsBefore: 15_000 }, []],
  ["a new index is full", fresh, ["tune"]],
  ["a rebuild has borrowed a plan", { ...fresh, plan }, ["audit", "tune"]],
  ["the index has grown by half", { products: 30_000, productsBefore: 30_000 }, ["tune"]],
  ["some of the catalogue has changed", { change: 0.2 }, ["audit"]],
  ["most of it has", { change: 0.6 }, ["audit", "tune"]],
  ["the target has moved", { target: 0.95 }, ["audit", "tune"]],
  ["the active codebook is untuned", { codebook: 8, plan: { name: "scan" } }, ["audit", "tune"]],
  [
    "a plan has failed on a small index",
    { products: 900, proven: { tuned, failed: plan } },
    ["tune"],
  ],
  ["the index is empty", { products: 0, now: DAY }, []],
])("knows what is due when %s", (_, change, due) => {
  expect(dueJobs({ ...settled, ...change })).toEqual(due);
});
