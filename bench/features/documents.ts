/** Ordinary requests, whose replies lose their private fields and whose writes are enriched. */
import {
  expectCount,
  type Feature,
  listOf,
  products,
  type Round,
  requestMs,
  timed,
} from "./feature.ts";

const SCROLL_PAGE = 1_000;
const MAX_HITS = 10_000;

const readsOf = ({ shop }: Round): number => Math.min(shop.size / 2, MAX_HITS);
const writesOf = ({ shop }: Round): number => shop.size / 20;

async function scroll({ stage: { through }, shop }: Round): Promise<number> {
  let [path, body] = [`/${shop.name}/_search?scroll=1m`, `{"size":${SCROLL_PAGE},"sort":"_doc"}`];
  let [total, seen] = [0, 0];
  for (;;) {
    const [ms, { text }] = await timed(() => through("POST", path, body));
    const { _scroll_id: scroll_id, hits } = JSON.parse(text);
    total += ms;
    seen += hits.hits.length;
    [path, body] = ["/_search/scroll", JSON.stringify({ scroll: "1m", scroll_id })];
    if (hits.hits.length === 0) break;
  }
  await through("DELETE", "/_search/scroll/_all");
  expectCount("hits", seen, shop.size);
  return total;
}

/** Each attempt changes other products, so that none is a no-op. */
const updates = (name: string, change: (at: number, round: Round) => object): Feature => ({
  name,
  input: (round) => `${writesOf(round)} updates`,
  time: "linear",
  memory: "linear",
  run(round) {
    const { stage, largeShop, scale } = round;
    const update = (at: number): string =>
      `{"update":{"_id":"${at % largeShop.size}"}}\n${JSON.stringify({ doc: change(at + scale, round) })}\n`;
    const count = writesOf(round);
    return requestMs<{ items: { update: { result: string } }[] }>(
      stage,
      (attempt) => [
        `/${largeShop.name}/_bulk`,
        listOf(count, (at) => update(attempt * count + at)).join(""),
      ],
      ({ items }) =>
        expectCount(
          "updates",
          items.filter(({ update }) => update.result === "updated").length,
          count,
        ),
    );
  },
});

export const documents: Feature[] = [
  {
    name: "a large reply",
    input: (round) => `${readsOf(round)} hits`,
    time: "linear",
    memory: "flat",
    run: (round) =>
      requestMs<{ hits: { hits: unknown[] } }>(
        round.stage,
        () => [`/${round.largeShop.name}/_search?size=${readsOf(round)}`],
        ({ hits }) => expectCount("hits", hits.hits.length, readsOf(round)),
      ),
  },
  { name: "scroll", input: products, time: "linear", memory: "flat", run: scroll },
  {
    name: "mget",
    input: (round) => `${readsOf(round)} ids`,
    time: "linear",
    memory: "flat",
    run: (round) =>
      requestMs<{ docs: { found: boolean }[] }>(
        round.stage,
        () => [`/${round.largeShop.name}/_mget`, { ids: listOf(readsOf(round), String) }],
        ({ docs }) => expectCount("ids", docs.filter(({ found }) => found).length, readsOf(round)),
      ),
  },
  updates("updates of the price", (at) => ({ price: at + 0.25 })),
  updates("updates of the image", (at, { largeShop }) => ({
    image: largeShop.products[(at + Math.floor(at / largeShop.size)) % largeShop.size]?.image,
  })),
];
