/** Which engine the cluster runs, and what follows from that. Described in docs/engines.md. */

import { setTimeout } from "node:timers/promises";
import type { Client } from "@elastic/elasticsearch";
import type { Logger } from "pino";
import { LookalikeError } from "../errors.ts";
import { compareVersions } from "../version.ts";
import { clusterError, statusOf } from "./client.ts";

/** How an index stores and scores its vectors. */
export type Dialect = "knn" | "script";

export interface Engine {
  name: "Elasticsearch" | "OpenSearch";
  /** Of the nodes, oldest first. Empty without the `monitor` privilege. */
  versions: string[];
}

const OLDEST = {
  Elasticsearch: { version: "8.0", needs: "paths without mapping types" },
  OpenSearch: { version: "2.4", needs: "point-in-time searches" },
};
/** The first release with `rescore_vector`, and the `index.version.created` that it gives. */
const FIRST_WITH_KNN = { version: "8.18", indexVersion: 8_525_000 };

/** The oldest release on which the mapping of profiles/status-fields.ts has been run. */
const FIRST_WITH_PASSTHROUGH = { version: "8.17", indexVersion: 8_521_000 };

const ASK_AGAIN_MS = 60_000;
/** Start-up waits no longer than this for a cluster that is down. */
const START_WAIT_MS = 3_000;
const REQUEST = { requestTimeout: 5_000, meta: true } as const;
const WANTED = ["version", "build_type", "build_flavor"].map((key) => `nodes.*.${key}`);

/** Elasticsearch does not name itself in a refusal, so this asks what every user may ask. */
async function withoutNodes(client: Client) {
  const { headers } = await client.security.authenticate({}, REQUEST).catch((error) => {
    // A gateway's error has no product header either, and a wrong dialect is for good.
    const status = statusOf(error);
    if (status && status < 500 && status !== 408 && status !== 429) return error;
    throw clusterError("ask for the cluster's name", error);
  });
  return { headers, body: undefined };
}

/** From `_nodes`, since OpenSearch can be set to give 7.10.2 as its version at `/`. */
export async function readEngine(client: Client): Promise<Engine> {
  // The time limit leaves out a node that does not answer.
  const question = { metric: "os", timeout: "2s", filter_path: WANTED } as const;
  const { headers, body } = await client.nodes.info(question, REQUEST).catch((error) => {
    // Forbidden, or a hosted service that shows no nodes.
    if ([403, 404, 410].includes(statusOf(error) ?? 0)) return withoutNodes(client);
    throw clusterError("ask for the cluster's version", error);
  });
  const nodes = Object.values(body?.nodes ?? {});
  const isOpenSearch = nodes[0]
    ? nodes[0].build_type && !nodes[0].build_flavor
    : !headers["x-elastic-product"];
  const versions = [...new Set(nodes.map(({ version }) => version))].sort(compareVersions);
  return { name: isOpenSearch ? "OpenSearch" : "Elasticsearch", versions };
}

export function whyTooOld({ name, versions: [oldest] }: Engine): string | undefined {
  const { version, needs } = OLDEST[name];
  if (!oldest || compareVersions(oldest, version) >= 0) return undefined;
  return `the cluster runs ${name} ${oldest}, and Lookalike needs ${version} or later, for ${needs}`;
}

/** No node is older than an index that the cluster made. */
function isElasticsearchFrom(
  first: typeof FIRST_WITH_KNN,
  { name, versions: [oldest] }: Engine,
  indexVersion = 0,
): boolean {
  if (name !== "Elasticsearch") return false;
  return oldest ? compareVersions(oldest, first.version) >= 0 : indexVersion >= first.indexVersion;
}

/** For an index that maps no vectors yet. */
export const dialectFor = (engine: Engine, indexVersion?: number): Dialect =>
  isElasticsearchFrom(FIRST_WITH_KNN, engine, indexVersion) ? "knn" : "script";

export const hasPassthrough = (engine: Engine, indexVersion?: number): boolean =>
  isElasticsearchFrom(FIRST_WITH_PASSTHROUGH, engine, indexVersion);

const answers = new WeakMap<Client, { engine: Promise<Engine>; askedAt: number }>();

/** Only the first answer is waited for. Later ones, which show an upgrade, come in the background. */
function lastAnswer(client: Client): Promise<Engine> {
  const known = answers.get(client);
  const askedAt = performance.now();
  if (known && askedAt - known.askedAt < ASK_AGAIN_MS) return known.engine;
  const asking = readEngine(client);
  const entry = { engine: known?.engine ?? asking, askedAt };
  answers.set(client, entry);
  asking.then(
    () => Object.assign(entry, { engine: asking }),
    () => known || answers.delete(client),
  );
  return entry.engine;
}

/** Throws on one that is too old, so that nothing is ever mapped or stored there. */
export async function supportedEngine(client: Client): Promise<Engine> {
  const engine = await lastAnswer(client);
  const reason = whyTooOld(engine);
  if (reason) throw new LookalikeError("cluster_unavailable", reason, { passing: false });
  return engine;
}

/** Throws if the cluster answers and is too old. One that is down is judged at its first use. */
export async function refuseOldEngine(client: Client, log: Logger): Promise<void> {
  const answered = await Promise.race([
    lastAnswer(client).catch(() => undefined),
    setTimeout(START_WAIT_MS, undefined, { ref: false }),
  ]);
  if (answered) await supportedEngine(client);
  else log.warn("the cluster did not give its version, which will be checked once it does");
}
