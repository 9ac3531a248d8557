/** Builds each contender's index from the same bulks. */
import pMap from "p-map";
import type { CodebookView } from "../../sidecar/codebooks/view.ts";
import type { Template } from "../../sidecar/profiles/template.ts";
import { defaultK, trainingSample } from "../../sidecar/tokens/shapes.ts";
import { spread } from "../data-set.ts";
import { type Send, type Stage, secondsFor, until } from "../stage.ts";
import { bulksOf, type Shelved } from "./workload.ts";

export const PROFILE = "lookalike";
const WRITERS = 3;

export interface Built {
  index: string;
  /** From the first bulk until the last merge has ended. */
  perSecond: number;
  segments: number;
  /** Bytes a document. */
  disk: number;
  /** Of them, what is read at random and so belongs in memory: small vectors and the graph. */
  hot: number;
  floats: number;
}

const statsOf = async (direct: Send, index: string) =>
  JSON.parse((await direct("GET", `/${index}/_stats`)).text)._all.primaries;

export async function settle(direct: Send, index: string): Promise<void> {
  await direct("POST", `/${index}/_refresh`);
  await until(async () => (await statsOf(direct, index)).merges.current === 0);
  await direct("POST", `/${index}/_refresh`);
}

export async function build(
  { direct }: Stage,
  send: Send,
  index: string,
  { settings, mappings }: Template,
  bulks: Buffer[],
): Promise<Built> {
  const body = { settings: { ...settings, number_of_replicas: 0 }, mappings };
  await send("PUT", `/${index}`, JSON.stringify(body));
  const write = (bulk: Buffer) => send("POST", `/${index}/_bulk?filter_path=errors`, bulk);
  const seconds = await secondsFor(async () => {
    await pMap(bulks, write, { concurrency: WRITERS });
    await settle(direct, index);
  });
  await direct("POST", `/${index}/_flush`);
  const { docs, segments, dense_vector } = await statsOf(direct, index);
  const { total_size_bytes: vectors, total_vec_size_bytes: floats } = dense_vector.off_heap;
  const each = (bytes: number): number => Math.round(bytes / docs.count);
  return {
    index,
    perSecond: Math.round(docs.count / seconds),
    segments: segments.count,
    disk: each(docs.total_size_in_bytes),
    hot: each(vectors - floats),
    floats: each(floats),
  };
}

export function peerTemplate(type: string, dims: number, others: object = {}): Template {
  const embedding = {
    type: "dense_vector",
    dims,
    similarity: "dot_product",
    index_options: { type },
  };
  return { settings: {}, mappings: { properties: { embedding, ...others } } } as Template;
}

export async function ourTemplate({ client }: Stage, sorted: boolean): Promise<Template> {
  const path = `/_lookalike/profiles/${PROFILE}/template`;
  const { template } = await client.admin<{ template: Template }>("GET", path);
  return sorted ? template : { ...template, settings: {} };
}

/** The codebook that `train_codebook` would make for all the products, from the sample it would take. */
export async function putCodebookInPlace(
  stage: Stage,
  products: Shelved[],
  dims: number,
): Promise<void> {
  const shape = { m: 1, k: defaultK(products.length, dims, 1) };
  const sample = bulksOf(spread(products, trainingSample({ ...shape, dims })));
  const index = `${PROFILE}-sample`;
  await build(stage, stage.through, index, await ourTemplate(stage, false), sample);
  const job = { profile: PROFILE, seed: 1 };
  const { codebook } = await stage.runJob<{ codebook: CodebookView }>({
    ...job,
    type: "train_codebook",
    ...shape,
  });
  await stage.through("DELETE", `/${index}`);
  await stage.runJob({ ...job, type: "write_codebook", codebook: codebook.id, activate: true });
  const path = `/_lookalike/profiles/${PROFILE}/codebooks`;
  const { codebooks } = await stage.client.admin<{ codebooks: CodebookView[] }>("GET", path);
  for (const { id } of codebooks.filter((each) => each.id !== codebook.id))
    await stage.runJob({ type: "retire_codebook", profile: PROFILE, codebook: id });
}
