import { Client, errors, Transport } from "@elastic/elasticsearch";
import { LookalikeError, messageOf } from "../errors.ts";
import type { Post } from "../proxy/caller.ts";
import type { Nodes } from "../proxy/nodes.ts";
import { withTrustAdvice } from "../proxy/trust.ts";
import { withoutSecrets } from "../secrets.ts";
import type { Settings } from "../settings.ts";
import { sharing } from "./shared-nodes.ts";

/** Speaks plain JSON. By default the client asks for its own major version, which 8.x refuses. */
class AnyVersionTransport extends Transport {
  constructor(options: ConstructorParameters<typeof Transport>[0]) {
    super({ ...options, vendoredHeaders: undefined, productCheck: undefined });
  }
}

/** Carries the sidecar's own credentials: for mappings and jobs, never for a caller's request. */
export function createClusterClient(
  upstream: Settings["upstream"],
  ca?: Buffer,
  shared?: Nodes,
): Client {
  return new Client({
    nodes: upstream.nodes,
    auth: upstream.auth,
    tls: { ca },
    Transport: AnyVersionTransport,
    ...(shared && sharing(shared)),
    requestTimeout: 30_000,
    maxRetries: upstream.nodes.length,
  });
}

export const isClientError = (error: unknown): boolean =>
  error instanceof errors.ElasticsearchClientError;

export const statusOf = (error: unknown): number | undefined =>
  error instanceof errors.ResponseError ? error.statusCode : undefined;

/** The cluster's own words for a refusal, or what went wrong on the way to it. */
export function reasonOf(error: unknown): string {
  const refusal = error instanceof errors.ResponseError ? error.body?.error : undefined;
  let deepest = refusal;
  while (deepest?.caused_by) deepest = deepest.caused_by;
  const reasons = new Set([refusal?.root_cause?.[0]?.reason ?? refusal?.reason, deepest?.reason]);
  return [...reasons].filter(Boolean).join(": ") || withTrustAdvice(messageOf(error));
}

/** A read-only index also answers 403. */
export const isBlocked = (error: unknown): boolean =>
  error instanceof errors.ResponseError && error.body?.error?.type === "cluster_block_exception";

export function clusterError(doing: string, cause: unknown): LookalikeError {
  const refused = statusOf(cause) === 401 || (statusOf(cause) === 403 && !isBlocked(cause));
  // The cluster's reason names the sidecar's user and roles, which is not for every caller to see.
  const reason = refused
    ? `the cluster refused its credentials with ${statusOf(cause)}: see LOOKALIKE_UPSTREAM_API_KEY, or _USERNAME and _PASSWORD`
    : withoutSecrets(reasonOf(cause)) || "the cluster (LOOKALIKE_UPSTREAM) did not answer";
  const options = { cause, passing: !refused && statusOf(cause) !== 400 };
  return new LookalikeError(
    "cluster_unavailable",
    `the sidecar could not ${doing}: ${reason}`,
    options,
  );
}

/** For `.catch`: says what the sidecar was doing when the cluster failed it. Other errors pass. */
export const explained =
  (doing: string) =>
  (error: unknown): Promise<never> =>
    Promise.reject(isClientError(error) ? clusterError(doing, error) : error);

/** Lets jobs search through the same code as callers do. */
export function postWith(client: Client, signal?: AbortSignal): Post {
  return <Reply>(target: string, body: string): Promise<Reply> => {
    const [path = "", querystring] = target.split("?");
    const headers = { "content-type": "application/json" };
    return client.transport
      .request<Reply>({ method: "POST", path, querystring, body }, { headers, signal })
      .catch((error) => Promise.reject(clusterError(`post to [${path}]`, error)));
  };
}
