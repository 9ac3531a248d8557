/** How many near-identical pairs `find_duplicates` finds, against brute force. */
import type { Duplicates } from "../../sidecar/api/duplicates.ts";
import { type Stage, secondsFor } from "../stage.ts";
import type { DataSet, Product } from "./data.ts";
import { report, shopOn } from "./shop.ts";

const CHECKED_ONE_IN = 10;
/** A little over the job's 0.99, which it judges on rounded vectors. */
const SIMILARITY = 0.991;
const PAGE = 1_000;

function areTwins(a: Product, b: Product): boolean {
  let distance = 0;
  for (let at = 0; at < a.vector.length && distance <= 2 * (1 - SIMILARITY); at++) {
    distance += ((a.vector[at] as number) - (b.vector[at] as number)) ** 2;
  }
  return a !== b && distance <= 2 * (1 - SIMILARITY);
}

export async function duplicates(stage: Stage, { products }: DataSet): Promise<void> {
  const shop = shopOn(stage, "duplicates", { dims: products[0]?.vector.length ?? 0 });
  await shop.setProfile();
  await shop.load(products);
  const seconds = await secondsFor(() => shop.job("find_duplicates"));

  const groups: Duplicates["groups"] = [];
  for (let total = 1; groups.length < total; ) {
    const found = await stage.client.admin<Duplicates>(
      "GET",
      `${shop.path}/duplicates?from=${groups.length}&size=${PAGE}`,
    );
    groups.push(...found.groups);
    total = found.total;
  }
  const groupOf = new Map(groups.flatMap((group) => group.members.map(({ id }) => [id, group])));
  const pairs = products
    .filter((_, at) => at % CHECKED_ONE_IN === 0)
    .flatMap((a) => products.filter((b) => areTwins(a, b)).map((b) => [a.id, b.id] as const));
  const joined = pairs.filter(
    ([a, b]) => groupOf.has(a) && groupOf.get(a) === groupOf.get(b),
  ).length;
  console.table([
    {
      products: products.length,
      seconds,
      groups: groups.length,
      "true pairs checked": pairs.length,
      joined,
    },
  ]);
  report(
    "99% of the near-identical pairs are in one group",
    joined >= 0.99 * pairs.length && joined > 0,
  );
  await shop.close();
}
