/** One profile and its index, used as a shop would use them. */
import pMap from "p-map";
import { mean, quantile } from "simple-statistics";
import type { PrecisionStatus } from "../../sidecar/audits/status.ts";
import { roundedVector } from "../../sidecar/tokens/vectors.ts";
import { type Stage, until } from "../stage.ts";
import { idsIn, judge, K } from "../truth.ts";
import type { Product } from "./data.ts";

const BULK = 500;

export interface Filter {
  name: string;
  query?: object;
  keeps(product: Product): boolean;
}

export const NO_FILTER: Filter = { name: "none", keeps: () => true };

export const below = (name: string, field: "lot" | "kind", lt: number): Filter => ({
  name,
  query: { range: { [field]: { lt } } },
  keeps: (product) => product[field] < lt,
});

export const rounded = (value: number, digits = 4): number => Number(value.toFixed(digits));

export function shopOn(stage: Stage, name: string, vector: { dims: number; model?: string }) {
  const { client, through, direct } = stage;
  const path = `/_lookalike/profiles/${name}`;

  /** No real search is kept, so that the tuner cannot meet the queries that are reported on. */
  const setProfile = (changes: object = {}): Promise<unknown> =>
    client.admin("PUT", path, {
      indices: [name],
      vector: { field: "embedding", ...vector },
      audits: { real_searches: 0 },
      ...changes,
    });

  async function load(products: Product[]): Promise<void> {
    const starts = Array.from({ length: Math.ceil(products.length / BULK) }, (_, at) => at * BULK);
    const send = async (from: number): Promise<void> => {
      const lines = products.slice(from, from + BULK).map(({ id, vector, ...fields }) => {
        const source = JSON.stringify({ ...fields, embedding: roundedVector(vector) });
        return `{"index":{"_id":"${id}"}}\n${source}\n`;
      });
      await through("POST", `/${name}/_bulk?filter_path=errors`, lines.join(""));
    };
    await send(starts.shift() ?? 0);
    await pMap(starts, send, { concurrency: 3 });
    await direct("POST", `/${name}/_refresh`);
    await until(async () => {
      const { text } = await direct("GET", `/${name}/_stats/merge`);
      return JSON.parse(text)._all.total.merges.current === 0;
    });
  }

  /** Searches through the sidecar, and judges by brute force. With `by: "id"` the queries are indexed. */
  async function measure(
    products: Product[],
    queries: Product[],
    filter = NO_FILTER,
    by = "vector",
  ) {
    const answers: { ids: string[]; plan?: string; ms: number }[] = [];
    for (const { id, vector } of queries) {
      const subject = by === "id" ? { id } : { vector: roundedVector(vector) };
      const query = { lookalike: { ...subject, filter: filter.query } };
      const body = JSON.stringify({ size: K, _source: false, query });
      const started = performance.now();
      const { text, plan } = await through("POST", `/${name}/_search`, body);
      answers.push({ ms: performance.now() - started, ids: idsIn(text), plan });
    }
    const kept = products.filter(filter.keeps);
    const precisions = queries.map(({ id, vector }, at) => {
      const others = by === "id" ? kept.filter((product) => product.id !== id) : kept;
      return judge(others, vector)(answers[at]?.ids ?? []);
    });
    const times = answers.map(({ ms }) => ms);
    return {
      filter: filter.name,
      selectivity: rounded(kept.length / products.length, 2),
      precision: rounded(mean(precisions)),
      probed: `${answers.filter(({ plan }) => plan === "probe").length}/${queries.length}`,
      "p50 ms": rounded(quantile(times, 0.5), 1),
      "p99 ms": rounded(quantile(times, 0.99), 1),
    } as const;
  }

  return {
    path,
    setProfile,
    load,
    measure,
    job: <Result>(type: string, options: object = {}) =>
      stage.runJob<Result>({ type, profile: name, ...options }),
    status: async () =>
      (await client.admin<{ indices: [PrecisionStatus] }>("GET", `${path}/precision`)).indices[0],
    async close() {
      await client.admin("DELETE", path);
      await through("DELETE", `/${name}`);
    },
  } as const;
}

export type Shop = ReturnType<typeof shopOn>;

/** A missed target makes the benchmark fail. */
export function report(target: string, met: boolean): void {
  console.log(`${met ? "MET" : "MISSED"}: ${target}`);
  if (!met) process.exitCode = 1;
}
