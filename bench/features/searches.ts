import { command } from "./command.ts";
import { expectCount, type Feature, listOf, products, type Round, requestMs } from "./feature.ts";

const PAGE = 24;
const DEFAULT_K = 100;
const USUAL = { examples: 5, searches: 20 };
/** The usual `k` is this share of the large shop, so that ten times it is half. */
const K_SHARE = 1 / 20;
const MAX_K = 10_000;

interface Reply {
  hits: { hits: unknown[] };
}

const fillsPage = ({ hits }: Reply): void => expectCount("hits", hits.hits.length, PAGE);
/** Another product each time, so that no cache answers. */
const like = (at: number, more?: object) => ({ lookalike: { id: `${1 + (at % 97)}`, ...more } });
const facets = { brands: { terms: { field: "brand.keyword" } } };
const kOf = ({ largeShop, scale }: Round): number =>
  Math.min(MAX_K / 10, K_SHARE * largeShop.size) * scale;

/** The same request of a larger index. With no proven plan it scans. */
const ofIndex = (
  name: string,
  bodyAt: (at: number, round: Round) => object,
  after?: string[],
): Feature => ({
  name,
  after,
  input: products,
  time: "linear",
  memory: "flat",
  run: (round) =>
    requestMs(
      round.stage,
      (at) => [`/${round.shop.name}/_search`, { size: PAGE, ...bodyAt(at, round) }],
      fillsPage,
    ),
});

/** A larger request of the same index. */
const ofRequest = (
  name: string,
  input: Feature["input"],
  bodyAt: (at: number, round: Round) => object,
): Feature => ({
  ...ofIndex(name, bodyAt),
  input,
  run: (round) => ofIndex(name, bodyAt).run({ ...round, shop: round.largeShop }),
});

function examples(at: number, { scale }: Round): object {
  const all = listOf(USUAL.examples * scale, (place) => ({ id: `${(at % 97) + place}` }));
  return { query: { lookalike: { like: all.slice(scale), unlike: all.slice(0, scale) } } };
}

export const searches: Feature[] = [
  ofIndex("search by id", (at) => ({ query: like(at) })),
  ofIndex("search by a new url", (at, { host, scale }) => ({
    query: { lookalike: { url: host.urlOf(1e6 * scale + at) } },
  })),
  ofIndex("exact search", (at) => ({ query: like(at, { exact: true }) })),
  ofIndex("facets", (at) => ({ query: like(at), aggs: facets })),
  ofIndex("sort", (at) => ({ query: like(at), sort: "price" })),
  ofIndex("collapse", (at) => ({ query: like(at), collapse: { field: "design" } })),
  ...["goes_with", "same_style"].map((mode) =>
    ofIndex(mode, (at) => ({ query: like(at, { mode }) }), ["activate_outfits"]),
  ),
  {
    name: "count",
    input: products,
    time: "linear",
    memory: "flat",
    run: ({ stage, shop }) =>
      requestMs<{ count: number }>(
        stage,
        (at) => [`/${shop.name}/_count`, { query: like(at) }],
        ({ count }) => expectCount("products", count, DEFAULT_K),
      ),
  },
  {
    name: "the search command",
    input: products,
    time: "flat",
    memory: "flat",
    async run({ stage, shop }) {
      const flags = ["--index", shop.name, "--size", `${PAGE}`, "--url", stage.client.url];
      const [ms, { stdout }] = await command("search", "--id", "1", "--json", ...flags);
      fillsPage({ hits: { hits: JSON.parse(stdout) } });
      return ms;
    },
  },
  ofRequest("like and unlike", () => `${USUAL.examples} examples`, examples),
  ofRequest(
    "large k",
    (round) => `k of ${kOf(round)}`,
    (at, round) => ({ query: like(at, { k: kOf(round) }) }),
  ),
  ofRequest(
    "large k with facets",
    (round) => `k of ${kOf(round)}`,
    (at, round) => ({ query: like(at, { k: kOf(round) }), aggs: facets }),
  ),
  {
    name: "msearch",
    input: () => `${USUAL.searches} searches`,
    time: "linear",
    memory: "linear",
    run({ stage, largeShop, scale }) {
      const search = (at: number) => `{}\n${JSON.stringify({ size: PAGE, query: like(at) })}\n`;
      return requestMs<{ responses: Reply[] }>(
        stage,
        () => [`/${largeShop.name}/_msearch`, listOf(USUAL.searches * scale, search).join("")],
        ({ responses }) => responses.map(fillsPage),
      );
    },
  },
];
