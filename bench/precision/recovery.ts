/** Does harm to an index, and then only watches. */
import { isDeepStrictEqual } from "node:util";
import type { JobView } from "../../sidecar/api/jobs.ts";
import type { CodebookView } from "../../sidecar/codebooks/view.ts";
import { createCodebook, firstToken } from "../../sidecar/tokens/codebook.ts";
import { formatCodebookFile } from "../../sidecar/tokens/codebook-file.ts";
import { type Stage, until } from "../stage.ts";
import { type DataSet, type Product, seeded } from "./data.ts";
import { report, rounded, type Shop, shopOn } from "./shop.ts";

const INDEX = "recovery";
const DIMS = 784;
const FOOTWEAR = [5, 7, 9];
/** The watch is off while harm is done and measured, so that the fall can be seen. Repair would undo it. */
export const UNWATCHED = { LOOKALIKE_WATCH_SECONDS: "0", LOOKALIKE_REPAIR_SECONDS: "0" };
const WATCHED = { ...UNWATCHED, LOOKALIKE_WATCH_SECONDS: "1" };
/** Longer than the pause between two automatic jobs. */
const QUIET_MS = 13_000;

/** Until the sidecar has nothing more to do. Returns its jobs, oldest first. */
async function leaveAlone(stage: Stage): Promise<JobView[]> {
  const since = Date.now();
  await stage.restart(WATCHED);
  const jobs = await until(async () => {
    const listed = await stage.client.admin<{ jobs: JobView[] }>("GET", "/_lookalike/jobs");
    const own = listed.jobs.filter(({ created_at }) => Date.parse(created_at) > since);
    const ends = own.map(({ finished_at }) => (finished_at ? Date.parse(finished_at) : Infinity));
    return Date.now() - Math.max(since, ...ends) > QUIET_MS && own.reverse();
  });
  await stage.restart(UNWATCHED);
  for (const { type, state, result, finished_at } of jobs) {
    const { plan, precision, recovery, codebook, advice } = result?.indices[0] ?? {};
    const seconds = Math.round((Date.parse(`${finished_at}`) - since) / 1000);
    const shown = { plan, precision, recovery, drift: codebook?.drift, advice: advice?.message };
    console.log(`  after ${seconds} s, ${type} ${state}:`, JSON.stringify(shown));
  }
  return jobs;
}

async function precisionNow(
  shop: Shop,
  when: string,
  products: Product[],
  queries: Product[],
): Promise<number> {
  const { precision, probed } = await shop.measure(products, queries);
  console.log(`${when}: precision ${precision}, probed ${probed}`);
  return precision;
}

export async function recovery(stage: Stage, { products, unseen }: DataSet): Promise<void> {
  const isShoe = ({ kind }: Product): boolean => FOOTWEAR.includes(kind);
  const [shoes, shoeQueries] = [products.filter(isShoe), unseen.filter(isShoe)];
  const shop = shopOn(stage, INDEX, { dims: DIMS });
  await shop.setProfile();
  await shop.load(shoes);
  type Adopted = { codebook: CodebookView; indices: [{ codebooks: [{ reason?: string }] }] };
  const adoption = { activate: true, always_probe: true, seed: 1 };
  const { codebook: good } = await shop.job<Adopted>("train_codebook", adoption);
  await leaveAlone(stage);
  await precisionNow(shop, "shoes, with a trained codebook", shoes, shoeQueries);

  // Its cells differ in one pixel only, so they part neighbours at random.
  const centroids = new Float32Array(64 * DIMS);
  for (let cell = 0; cell < 64; cell++) centroids[cell * DIMS + 406] = cell / 640;
  const codebook = createCodebook({ dims: DIMS, m: 1, k: 64, centroids });
  const file = formatCodebookFile({ codebook, model: `own_${DIMS}`, provenance: "bad on purpose" });
  await stage.client.admin("POST", `${shop.path}/codebooks`, Buffer.from(file));
  const bad = await shop.job<Adopted>("write_codebook", { ...adoption, codebook: codebook.id });
  const { reason } = bad.indices[0].codebooks[0];
  const served = await precisionNow(shop, `a bad codebook (${reason})`, shoes, shoeQueries);
  report("a bad codebook is caught, and precision holds", reason !== undefined && served >= 0.99);
  await stage.client.admin("POST", `${shop.path}/codebooks/rollback`);

  const clothes = products.filter((each) => !isShoe(each)).slice(0, 12_000);
  const [all, clothesQueries] = [[...shoes, ...clothes], unseen.filter((each) => !isShoe(each))];
  const { plan: before } = await shop.status();
  await shop.load(clothes);
  await precisionNow(shop, "clothes have arrived", all, clothesQueries);
  const noticed = (await leaveAlone(stage)).map(({ type }) => type);
  const { state, audit, plan } = await shop.status();
  const drifted = await precisionNow(shop, `left alone, ${state}`, all, clothesQueries);
  const caught = noticed.includes("tune") && (audit?.codebook?.drift ?? 0) > 0.1;
  report(
    `drift is caught (${rounded(audit?.codebook?.drift ?? 0, 2)}), and precision holds with nobody acting`,
    caught && !isDeepStrictEqual(plan, before) && state === "ok" && drifted >= 0.99,
  );

  // The worst case: a codebook that goes bad after its plan was proven.
  await shop.job("train_codebook", { ...adoption, k: good.k, seed: 2 });
  await leaveAlone(stage);
  const { codebook: id = 0 } = (await shop.status()).plan;
  const random = seeded(3);
  const lines = all.flatMap(({ id: _id }) => {
    if (random() > 0.3) return [];
    const tokens = [firstToken({ ...codebook, id }) + Math.floor(random() * good.k)];
    const doc = { lookalike: { private_v1: { [`own_${DIMS}`]: { embedding_0: { tokens } } } } };
    return [{ update: { _id } }, { doc }].map((line) => `${JSON.stringify(line)}\n`);
  });
  await stage.direct("POST", `/${INDEX}/_bulk?refresh&filter_path=errors`, lines.join(""));
  const fallen = await precisionNow(shop, "30% of the tokens are wrong", all, unseen);
  await leaveAlone(stage);
  const restored = await precisionNow(
    shop,
    `left alone, ${(await shop.status()).state}`,
    all,
    unseen,
  );
  report("precision falls, and is restored with nobody acting", fallen < 0.99 && restored >= 0.99);
  await shop.close();
}
