import type { Client } from "@elastic/elasticsearch";
import { clusterError, createClusterClient, statusOf } from "../../cluster/client.ts";
import {
  type Dialect,
  dialectFor,
  type Engine,
  readEngine,
  whyTooOld,
} from "../../cluster/engine.ts";
import { describeIndices, isPlainName } from "../../cluster/indices.ts";
import { LookalikeError, messageOf } from "../../errors.ts";
import { readCa } from "../../proxy/trust.ts";
import type { Settings } from "../../settings.ts";

export interface ClusterReport {
  engine?: Engine["name"];
  /** Of new indices. Absent when the version is unknown. */
  dialect?: Dialect;
  /** Of the cluster's nodes. Empty when they could not be read. */
  versions: string[];
  security?: boolean;
  user?: string;
  /** What the sidecar's own credentials lack. `index` is absent for a cluster privilege. */
  missing: { index?: string; privilege: string }[];
  notes: string[];
  problems: string[];
}

const REQUEST = { requestTimeout: 5_000, maxRetries: 0 };
const INDEX_PRIVILEGES = {
  view_index_metadata: "resolving names",
  "indices:admin/mapping/put": "adding the mapping",
  maintenance: "refreshing for jobs",
  read: "audits, jobs and reusing stored vectors",
  index: "finishing pending products, and jobs",
};
type IndexPrivilege = keyof typeof INDEX_PRIVILEGES;

function unlessSecurityIsOff(error: { body?: unknown }): undefined {
  if (statusOf(error) === 400 && JSON.stringify(error.body).includes("no handler found")) return;
  throw clusterError("ask for its privileges", error);
}

/** The indices and aliases that a name stands for today. A name that shows nothing stands for itself. */
async function namesBehind(client: Client, name: string): Promise<string[]> {
  const indices = await describeIndices(client, name, []);
  const found = indices === "hidden" ? [] : indices.flatMap(({ names }) => names);
  return found.length === 0 || isPlainName(name) ? [name, ...found] : found;
}

async function examinePrivileges(
  client: Client,
  given: string[],
  report: ClusterReport,
): Promise<void> {
  const needed = new Set(
    (await Promise.all(given.map((name) => namesBehind(client, name)))).flat(),
  );
  const privileges = Object.keys(INDEX_PRIVILEGES) as IndexPrivilege[];
  const names = [...new Set([...given, ...needed])];
  const index = names.length > 0 ? [{ names, privileges }] : [];
  const reply = await client.security
    .hasPrivileges({ cluster: ["monitor"], index }, REQUEST)
    .catch(unlessSecurityIsOff);
  report.security = reply !== undefined;
  if (!reply) return;
  report.user = reply.username;
  if (!reply.cluster.monitor) {
    report.missing.push({ privilege: "monitor" });
    report.notes.push(
      "Without the cluster privilege monitor, the version and http.max_content_length cannot be read.",
    );
  }
  if (names.length === 0)
    report.notes.push(
      "There is no profile yet: name an index with --index to check its privileges.",
    );
  for (const name of names) {
    for (const privilege of privileges.filter((each) => !reply.index[name]?.[each])) {
      report.missing.push({ index: name, privilege });
      const lack = `${reply.username} lacks ${privilege} on ${name}, for ${INDEX_PRIVILEGES[privilege]}`;
      if (needed.has(name)) report.problems.push(lack);
      else report.notes.push(`${lack}: some names that match it would not be served.`);
    }
  }
}

/** The plugin cannot be asked what a user may do, only who they are. */
async function examineSecurityPlugin(client: Client, report: ClusterReport): Promise<void> {
  const reply = await client.transport
    .request<{ user_name: string }>(
      { method: "GET", path: "/_plugins/_security/authinfo" },
      REQUEST,
    )
    .catch(unlessSecurityIsOff);
  report.security = reply !== undefined;
  report.user = reply?.user_name;
  if (reply)
    report.notes.push("OpenSearch does not list a user's permissions, so they were not checked.");
}

async function examineEngine(
  client: Client,
  engine: Engine,
  indices: string[],
  report: ClusterReport,
): Promise<void> {
  report.engine = engine.name;
  report.versions = engine.versions;
  const refusal = whyTooOld(engine);
  if (refusal) return void report.problems.push(refusal);
  if (engine.versions.length > 0) report.dialect = dialectFor(engine);
  if (report.dialect === "script")
    report.notes.push(
      "New indices score their vectors with a script, which is slower than Elasticsearch 8.18's knn.",
    );
  if (engine.name === "OpenSearch") await examineSecurityPlugin(client, report);
  else await examinePrivileges(client, indices, report);
}

/** Only reads, with the sidecar's own credentials. */
export async function examineCluster(
  upstream: Settings["upstream"],
  indices: string[],
): Promise<ClusterReport> {
  const report: ClusterReport = { versions: [], missing: [], notes: [], problems: [] };
  let examined = false;
  for (const node of upstream.nodes) {
    let client: Client | undefined;
    try {
      const ca = readCa(upstream.caFile);
      client = createClusterClient({ ...upstream, nodes: [node] }, ca);
      const engine = await readEngine(client);
      if (!examined) await examineEngine(client, engine, indices, report);
      examined = true;
    } catch (error) {
      const explained =
        error instanceof LookalikeError || !client ? error : clusterError("reach it", error);
      report.problems.push(`${node}: ${messageOf(explained)}`);
    } finally {
      await client?.close();
    }
  }
  return report;
}
