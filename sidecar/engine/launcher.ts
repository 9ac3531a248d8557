import { randomUUID } from "node:crypto";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pRetry from "p-retry";
import { Agent, fetch } from "undici";
import { LookalikeError, messageOf } from "../errors.ts";
import { type DistributionOptions, obtainDistribution } from "./distribution.ts";
import type { Security } from "./file-realm.ts";
import { type NodeOptions, prepareNode, readNodeUrl } from "./node-folder.ts";
import { releaseOf } from "./products.ts";
import { supervise } from "./supervisor.ts";

const DEFAULT_ENGINE_VERSION = "9.2.0";

const START_TIMEOUT_MS = 240_000;
const POLL_MS = 50;
const PROBE_USER = "lookalike-launcher";

export interface EngineOptions extends DistributionOptions, NodeOptions {
  /** `9.2.0`, or `opensearch-3.5.0`. */
  version?: string;
}

export interface Engine {
  url: string;
  version: string;
  /** Ends the node and removes its data. */
  stop(): Promise<void>;
}

/**
 * Starts a throw-away Elasticsearch node on free loopback ports. `signal` cancels the start, which
 * then rejects with its reason; once started, the node lives until `stop()` or this process ends.
 */
export async function startEngine(options: EngineOptions): Promise<Engine> {
  const version = options.version ?? DEFAULT_ENGINE_VERSION;
  try {
    return await launch(version, options);
  } catch (cause) {
    options.signal?.throwIfAborted();
    const message = `${releaseOf(version).label} could not be started: ${messageOf(cause)}`;
    throw new LookalikeError("engine_unavailable", message, { cause });
  }
}

async function launch(version: string, options: EngineOptions): Promise<Engine> {
  const { report, signal } = options;
  const { product, number, label } = releaseOf(version);
  if (!/^\d+\.\d+\.\d+$/.test(number)) throw new Error("a version has three numbers, as in 9.2.0");
  const distribution = await obtainDistribution(version, options);
  signal?.throwIfAborted();
  report?.(`Starting ${label}`);

  const folder = await mkdtemp(join(tmpdir(), "lookalike-engine-"));
  const supervisor = supervise(folder);
  const death = new AbortController();
  let failure = "the node has died";
  supervisor.ended.then((log) => death.abort(new Error(`${failure}. Its log ends with:\n${log}`)));
  try {
    const password = randomUUID();
    const security = options.security && withProbeUser(options.security, password);
    supervisor.run(await prepareNode(folder, distribution, { ...options, security }));

    const tooSlow = setTimeout(async () => {
      failure = `it was not ready after ${START_TIMEOUT_MS / 1000} seconds`;
      await supervisor.stop();
    }, START_TIMEOUT_MS);
    const cancel = AbortSignal.any(signal ? [signal, death.signal] : [death.signal]);
    const probe = { path: product.readyPath, password, ca: security?.tls?.ca };
    const url = await waitUntilReady(folder, probe, cancel).finally(() => clearTimeout(tooSlow));

    death.signal.onabort = () => report?.(`${label}: ${messageOf(death.signal.reason)}`);
    const stop = (): Promise<void> => {
      death.signal.onabort = null;
      return supervisor.stop();
    };
    return { url, version, stop };
  } catch (error) {
    await supervisor.stop();
    throw error;
  }
}

/** None of the caller's users need have the right to ask whether the node is ready. */
function withProbeUser({ users, ...rest }: Security, password: string): Security {
  return { ...rest, users: { ...users, [PROBE_USER]: { password, roles: ["superuser"] } } };
}

function waitUntilReady(
  folder: string,
  { path, password, ca }: { path: string; password: string; ca?: string },
  signal: AbortSignal,
): Promise<string> {
  const dispatcher = new Agent({ connect: { ca } });
  const headers = { authorization: `Basic ${btoa(`${PROBE_USER}:${password}`)}` };
  const probe = async (): Promise<string> => {
    const url = await readNodeUrl(folder, ca ? "https" : "http");
    const response = await fetch(`${url}${path}`, { headers, signal, dispatcher });
    const body = await response.text();
    if (!response.ok) throw new Error(body);
    return url;
  };
  const retries = START_TIMEOUT_MS / POLL_MS;
  return pRetry(probe, { retries, factor: 1, minTimeout: POLL_MS, signal }).finally(() =>
    dispatcher.destroy(),
  );
}
