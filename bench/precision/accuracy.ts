/** Is the audit's figure right, and does the tuned plan hold on queries that it never saw? */
import type { Stage } from "../stage.ts";
import { idsIn } from "../truth.ts";
import type { DataSet, Product } from "./data.ts";
import { below, NO_FILTER, report, rounded, shopOn } from "./shop.ts";

const INDEX = "accuracy";
const QUERIES = 500;
const FILTERS = [
  NO_FILTER,
  below("random", "lot", 50),
  below("random", "lot", 10),
  below("random", "lot", 1),
  below("by kind", "kind", 5),
  below("by kind", "kind", 1),
];

export async function accuracy(stage: Stage, { name, products, unseen }: DataSet): Promise<void> {
  const shop = shopOn(stage, INDEX, { dims: unseen[0]?.vector.length ?? 0 });
  await shop.setProfile();
  await shop.load(products);
  // A scan would pass every check here, and say nothing of the tokens.
  await shop.job("train_codebook", { activate: true, always_probe: true, seed: 1 });

  /** On the audit's own sample, which the cluster draws again from the seed. */
  async function compare() {
    const audit = await shop.job<{ precision: number }>("audit", {
      queries: QUERIES,
      seed: 1,
      activate: false,
    });
    const random = { random_score: { seed: "audit 1", field: "_seq_no" } };
    const draw = JSON.stringify({
      size: QUERIES,
      _source: false,
      query: { function_score: random },
    });
    const ids = new Set(idsIn((await stage.direct("POST", `/${INDEX}/_search`, draw)).text));
    const sample = products.filter(({ id }: Product) => ids.has(id));
    const { precision } = await shop.measure(products, sample, NO_FILTER, "id");
    const { target, plan } = await shop.status();
    return { target, share: plan.share, audit: rounded(audit.precision), "brute force": precision };
  }

  console.log(`${name}: ${products.length} vectors,`, JSON.stringify((await shop.status()).plan));
  const rows = [];
  for (const filter of FILTERS) rows.push(await shop.measure(products, unseen, filter));
  console.table(rows);
  const comparisons = [await compare()];
  // Near 1 any two figures agree, so a loose plan is compared too.
  await shop.setProfile({ precision_target: 0.8 });
  await shop.job("tune", { always_probe: true, seed: 1 });
  comparisons.push(await compare());
  console.table(comparisons);

  report(
    `${name}: the audit is within 0.005 of brute force`,
    comparisons.every((row) => Math.abs(row.audit - row["brute force"]) <= 0.005),
  );
  report(
    `${name}: the tuned plan holds 0.99 on unseen queries at every selectivity`,
    rows.every(({ precision }) => precision >= 0.99),
  );
  await shop.close();
}
