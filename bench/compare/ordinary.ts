/** Requests that need no model, through the sidecar and directly. */
import { setTimeout } from "node:timers/promises";
import { type Item, spread } from "../data-set.ts";
import { bulkOf, type ImageHost, serveImages } from "../image-host.ts";
import { count, type Stage } from "../stage.ts";
import { type Findings, printTimings } from "./findings.ts";
import {
  type Contender,
  race,
  rates,
  type Sample,
  sample,
  type Timing,
  timingOf,
} from "./timing.ts";

const [COVERED, UNCOVERED] = ["pictured", "unpictured"];
const BULK = 1_000;
/** They come round again, so that setting up does not wait for the model. */
const IMAGES = 1_000;
const SEARCHES = 300;
const PAGE = 24;
const BUSY_IMAGES = 1_000;
const PAUSE_MS = 5;

type Pair = [direct: Contender, through: Contender];

const pairOf = (
  { direct, through }: Stage,
  name: string,
  path: string,
  bodies: string[],
  own = bodies,
): Pair => [
  { name: `${name}, direct`, send: direct, path, bodies: own },
  { name: `${name}, sidecar`, send: through, path, bodies },
];

const inBulks = (products: object[]): string[] =>
  Array.from({ length: Math.ceil(products.length / BULK) }, (_, at) =>
    bulkOf(products.slice(at * BULK, (at + 1) * BULK), at * BULK),
  );

/** A sidecar that skipped its work would look quick. */
async function checkReady(stage: Stage, index: string, products: number): Promise<void> {
  await stage.direct("POST", `/${index}/_refresh`);
  if ((await count(stage, index, "lookalike.state:ready")) !== products)
    throw new Error(`some products of ${index} are not ready`);
}

async function compareRates(
  findings: Findings,
  name: string,
  pair: Pair,
  least: number,
  clients?: number,
): Promise<void> {
  await rates(pair, { seconds: 2, rounds: 1, clients });
  const [direct = 0, through = 0] = await rates(pair, { seconds: 1.5, clients });
  console.log(
    `${name}: ${direct.toFixed(1)} a second directly, ${through.toFixed(1)} through the sidecar`,
  );
  findings.atLeast(`${name}: share of the direct rate`, (100 * through) / direct, least, "%");
}

/** Each search goes both ways at once, and they take turns at going first. */
async function whileEmbedding(
  stage: Stage,
  findings: Findings,
  host: ImageHost,
  pair: Pair,
): Promise<void> {
  const products = Array.from({ length: BUSY_IMAGES }, (_, at) => ({
    image: host.urlOf(IMAGES + at),
  }));
  let busy = true;
  // This client waits for its images, so they are embedded flat out and not as background work.
  const writing = stage.client
    .cluster("POST", `/${COVERED}-busy/_bulk`, bulkOf(products, 0))
    .finally(() => {
      busy = false;
    });
  const samples: [Sample[], Sample[]] = [[], []];
  for (let at = 0; busy; at++) {
    const order = at % 2 === 0 ? ([0, 1] as const) : ([1, 0] as const);
    await Promise.all(
      order.map(async (which) => samples[which].push(await sample(pair[which], at))),
    );
    await setTimeout(PAUSE_MS);
  }
  await writing;
  await checkReady(stage, `${COVERED}-busy`, BUSY_IMAGES);
  const [direct, through] = [
    timingOf(pair[0].name, samples[0]),
    timingOf(pair[1].name, samples[1]),
  ];
  printTimings(`While images are embedded, ${samples[0].length} times`, [direct, through]);
  findings.under(
    "search while images are embedded: added at p99",
    through.p99 - direct.p99,
    5,
    " ms",
  );
}

export async function compareOrdinary(
  stage: Stage,
  findings: Findings,
  items: Item[],
): Promise<void> {
  const { client, direct } = stage;
  const host = await serveImages(items, stage.imagePort);
  await client.admin("PUT", `/_lookalike/profiles/${COVERED}`, {
    indices: [`${COVERED}*`],
    images: ["image"],
  });
  const products = items.map(({ fields }, at) => ({ ...fields, image: host.urlOf(at % IMAGES) }));
  const bulks = inBulks(products);
  for (const index of [COVERED, UNCOVERED])
    for (const bulk of bulks) await client.cluster("POST", `/${index}/_bulk?refresh`, bulk);
  await checkReady(stage, COVERED, items.length);
  const ids = JSON.stringify({ ids: products.slice(0, IMAGES).map((_, at) => `${at}`) });
  const { docs } = JSON.parse(
    (await direct("POST", `/${COVERED}/_mget?_source_includes=lookalike`, ids)).text,
  );

  const searches = spread(items, SEARCHES).map(({ fields }) =>
    JSON.stringify({ size: PAGE, query: { match: { title: fields.category } } }),
  );
  const searching = (index: string): Pair =>
    pairOf(stage, `search of ${index}`, `/${index}/_search`, searches);
  for (const [index, name] of [
    [UNCOVERED, "no profile"],
    [COVERED, "a profile"],
  ] as const) {
    await compareRates(findings, `searches with ${name}`, searching(index), 80);
    const [own, through] = (await race(searching(index), 2_000, 500)) as [Timing, Timing];
    printTimings(`Searches with ${name}`, [own, through]);
    findings.under(`searches with ${name}: added at p50`, through.p50 - own.p50, 0.3, " ms");
  }
  await whileEmbedding(stage, findings, host, searching(COVERED));

  const bare = inBulks(products.map(({ image: _image, ...rest }) => rest));
  const enriched = inBulks(products.map((each, at) => ({ ...each, ...docs[at % IMAGES]._source })));
  const writes = [
    ["bulks with no profile", UNCOVERED, bulks, bulks, 80],
    ["bulks whose images did not change", COVERED, bulks, enriched, 70],
    ["bulks with a profile and no images", COVERED, bare, bare, 80],
  ] as const;
  for (const [name, index, sent, own, least] of writes) {
    await compareRates(findings, name, pairOf(stage, name, `/${index}/_bulk`, sent, own), least, 2);
    if (own === enriched) await checkReady(stage, index, items.length);
  }
  host.close();
}
