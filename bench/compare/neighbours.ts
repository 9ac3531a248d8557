/** Searches for neighbours on one data set: Lookalike through the sidecar, beside its peers. */
import { readFileSync } from "node:fs";
import { type Item, spread } from "../data-set.ts";
import type { DataSet } from "../precision/data.ts";
import type { Stage } from "../stage.ts";
import { drawBars, drawFrontier } from "./charts.ts";
import { buildOurs, buildPeers, indexOf, ours, VARIANTS } from "./field.ts";
import { type Findings, printTimings, rivalsAmong } from "./findings.ts";
import { type Built, PROFILE } from "./indices.ts";
import { FLAT, GRAPHS, PUBLISHED, publishedPeer, TARGET, tunePeer } from "./peers.ts";
import { shortOfMemory, UPDATES_A_BULK, UPDATES_A_SECOND, underUpdates } from "./strain.ts";
import { type Contender, race, rates, type Timing } from "./timing.ts";
import { bulksOf, type Shelved, shelve, workloadsOf } from "./workload.ts";

const QUERIES = 250;
/** The JVM and V8 keep getting faster for thousands of requests. */
const WARM_UP = 1_500;
const PHOTOS = 200;
const PAGE = 24;
const STRAIN_SECONDS = 12;
/** Of the bytes that the float vectors take. */
const SCARCE_MEMORY = 0.6;

export interface Contest {
  /** Names its charts. */
  key: string;
  data: DataSet;
  /** It is then held to the targets for 500,000 vectors, and put under strain. */
  large?: boolean;
  /** To be uploaded, by their kind. */
  photos?: Record<string, Item[]>;
  charts?: string;
}

type Result = Timing & { perSecond?: number };
const isOurs = ({ name }: { name: string }): boolean => name.startsWith(PROFILE);

function judge(findings: Findings, { key, large }: Contest, filter: string, all: Result[]): void {
  const rivals = rivalsAmong(all);
  const p50 = Math.min(...rivals.map((each) => each.p50));
  const published = all.find(({ name }) => name === PUBLISHED);
  const times = filter.startsWith("1%") ? 1 : 2;
  for (const own of all.filter(isOurs)) {
    const about = `${key}, ${filter}, ${own.name}`;
    if ((own.precision ?? 0) < TARGET)
      findings.atLeast(`${about}: precision`, own.precision ?? 0, TARGET, "");
    if (large) findings.atLeast(`${about}: p50 against HNSW`, p50 / own.p50, times, "×");
    else findings.under(`${about}: p50 over HNSW`, own.p50 - p50, 0.5, " ms");
    if (!large || !own.perSecond) continue;
    const perSecond = Math.max(...rivals.map((each) => each.perSecond ?? 0));
    findings.atLeast(`${about}: load against HNSW`, own.perSecond / perSecond, times, "×");
    if (!published?.perSecond) continue;
    findings.atLeast(`${about}: p50 against published`, published.p50 / own.p50, 10, "×");
    findings.atLeast(
      `${about}: load against published`,
      own.perSecond / published.perSecond,
      10,
      "×",
    );
  }
}

function judgeIndexing(findings: Findings, key: string, built: Built[]): void {
  console.table(built);
  const graphs = built.filter(({ index }) => GRAPHS.includes(index));
  const best = Math.max(...graphs.map(({ perSecond }) => perSecond));
  for (const { index, perSecond } of built.filter(({ index }) => index.startsWith(PROFILE)))
    findings.atLeast(`${key}, ${index}: indexing against HNSW`, perSecond / best, 3, "×");
}

/** Each photo is sent once, since a cache would answer the second time. */
async function byPhoto(
  stage: Stage,
  findings: Findings,
  kind: string,
  items: Item[],
): Promise<void> {
  const bodies = spread(items, PHOTOS).map(({ file }) =>
    JSON.stringify({ size: PAGE, query: { lookalike: { image: readFileSync(file, "base64") } } }),
  );
  const index = indexOf("plain");
  const photo = { name: index, send: stage.through, path: `/${index}/_search`, bodies };
  const timings = await race([photo], bodies.length);
  printTimings(`By uploaded ${kind}`, timings);
  findings.under(`search by uploaded ${kind}: p50`, timings[0]?.p50 ?? Infinity, 50, " ms");
}

async function underStrain(contenders: Contender[], products: Shelved[]): Promise<void> {
  const bulks = bulksOf(spread(products, UPDATES_A_SECOND * STRAIN_SECONDS), UPDATES_A_BULK);
  const updated: Timing[] = [];
  for (const contender of contenders)
    updated.push(await underUpdates(contender, bulks, STRAIN_SECONDS));
  printTimings(`With ${UPDATES_A_SECOND} updates a second`, updated);
  const bytes = SCARCE_MEMORY * products.length * (products[0]?.vector.byteLength ?? 0);
  const starved = await shortOfMemory(contenders, bytes, STRAIN_SECONDS);
  printTimings(`With ${Math.round(bytes / 1e6)} MB of free memory`, starved);
}

async function addRates(results: Result[], contenders: Contender[], rounds: number): Promise<void> {
  const perSecond = await rates(contenders, { seconds: 1.5, rounds });
  for (const [at, result] of results.entries()) result.perSecond = perSecond[at];
}

export async function compareNeighbours(
  stage: Stage,
  findings: Findings,
  contest: Contest,
): Promise<void> {
  const { key, data, large, photos, charts } = contest;
  const shelved = shelve([...spread(data.unseen, QUERIES), ...data.products]);
  const [queries, products] = [shelved.slice(0, QUERIES), shelved.slice(QUERIES)];
  const title = `${products.length.toLocaleString("en")} vectors of ${data.name}`;
  console.log(`\n${title}`);
  const bulks = bulksOf(products);
  const built = await buildOurs(stage, products, bulks);
  const { published, ...peers } = await buildPeers(stage, products, bulks);
  judgeIndexing(findings, key, [...built, ...peers.built]);

  const byFilter = new Map<string, Timing[]>();
  let unfiltered: Contender[] | undefined;
  for (const { name, searches, fresh } of await workloadsOf(products, queries)) {
    const contenders = VARIANTS.map((variant) => ours(stage, variant, searches));
    const tried: Timing[] = [];
    for (const type of [...GRAPHS, FLAT]) {
      const tuned = await tunePeer(stage.direct, type, searches, unfiltered ? 0 : WARM_UP);
      contenders.push(tuned.contender);
      tried.push(...tuned.tried);
    }
    if (!unfiltered) await race(contenders.filter(isOurs), WARM_UP);
    const results: Result[] = await race(contenders, 2 * QUERIES, QUERIES);
    byFilter.set(name, [...results]);
    if (!unfiltered) {
      unfiltered = contenders;
      const slow = await publishedPeer(stage.direct, published, searches);
      results.push(...(await race([slow], QUERIES, QUERIES / 5)));
      if (charts) drawFrontier(charts, key, title, [...results, ...tried]);
      await addRates(results, [...contenders, slow], 3);
    } else if (large && !fresh) await addRates(results, contenders, 1);
    printTimings(name, results);
    judge(findings, contest, name, results);
  }
  if (large && charts) drawBars(charts, `${key}-filters`, `${title}, under filters`, byFilter);
  for (const [kind, items] of Object.entries(photos ?? {}))
    await byPhoto(stage, findings, kind, items);
  if (large) await underStrain(unfiltered ?? [], products);

  await stage.client.admin("DELETE", `/_lookalike/profiles/${PROFILE}`);
  await stage.through("DELETE", `/${[...built, ...peers.built].map(({ index }) => index)}`);
}
