import { randomInt } from "node:crypto";
import { chown, mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import getPort, { portNumbers } from "get-port";
import { engineAccount } from "./account.ts";
import { type Engine, type EngineOptions, startEngine } from "./launcher.ts";
import { supervise } from "./supervisor.ts";

const HEAP_MB = 384;
/** Below the ports of outgoing connections, one of which could take that of a node that is down. */
const PORTS = { first: 20_000, last: 32_000 };

export interface ClusterOptions extends Omit<EngineOptions, "security"> {
  nodes: number;
}

export interface ClusterNode {
  name: string;
  url: string;
  /** SIGKILL. The node's data and ports stay its own. */
  kill(): Promise<void>;
  /** SIGSTOP: the node accepts connections and never answers. Not on Windows. */
  freeze(): void;
  thaw(): void;
  /** Kills it if it runs. Resolves once it has a master, so restart a majority at once. */
  restart(): Promise<void>;
}

export interface Cluster {
  nodes: ClusterNode[];
  urls: string[];
  /** Ends the nodes and removes their data. */
  stop(): Promise<void>;
}

export const freePort = (): Promise<number> =>
  getPort({ host: "127.0.0.1", port: portNumbers(randomInt(PORTS.first, PORTS.last), PORTS.last) });

function createNode(name: string, url: string, options: EngineOptions): ClusterNode {
  let engine: Promise<Engine> | undefined;
  let cancel = new AbortController();
  let pid: number | undefined;

  async function kill(): Promise<void> {
    pid = undefined;
    cancel.abort();
    await (await engine?.catch(() => undefined))?.stop();
  }

  async function restart(): Promise<void> {
    await kill();
    cancel = new AbortController();
    const signal = AbortSignal.any([cancel.signal, ...(options.signal ? [options.signal] : [])]);
    engine = startEngine({ ...options, signal });
    await engine;
    const reply = await fetch(`${url}/_nodes/_local/process`, { signal });
    const { nodes } = (await reply.json()) as {
      nodes: Record<string, { process: { id: number } }>;
    };
    pid = Object.values(nodes)[0]?.process.id;
  }

  const send = (signal: NodeJS.Signals) => (): void => {
    if (pid === undefined) throw new Error(`${name} is not running`);
    process.kill(pid, signal);
  };
  return { name, url, kill, restart, freeze: send("SIGSTOP"), thaw: send("SIGCONT") };
}

/** Starts a throw-away cluster on loopback, in which every node holds data and can be master. */
export async function startCluster({ nodes: size, ...options }: ClusterOptions): Promise<Cluster> {
  const places = await Promise.all(
    Array.from({ length: size }, async (_, at) => ({
      name: `node-${at}`,
      http: await freePort(),
      transport: await freePort(),
    })),
  );
  // A node's own folder goes when it dies, so the data lies in one that has no node to die.
  const data = await mkdtemp(join(tmpdir(), "lookalike-engine-data-"));
  const keeper = supervise(data);
  const nodes = places.map(({ name, http, transport }) =>
    createNode(name, `http://127.0.0.1:${http}`, {
      ...options,
      heapMb: options.heapMb ?? HEAP_MB,
      settings: {
        "node.name": name,
        "path.data": join(data, name),
        "http.port": `${http}`,
        "transport.port": `${transport}`,
        "discovery.type": "multi-node",
        "discovery.seed_hosts": places.map((place) => `127.0.0.1:${place.transport}`).join(","),
        "cluster.initial_master_nodes": places.map((place) => place.name).join(","),
        ...options.settings,
      },
    }),
  );

  async function stop(): Promise<void> {
    await Promise.all(nodes.map((node) => node.kill()));
    await keeper.stop();
  }

  try {
    const account = engineAccount();
    if (account) await chown(data, account.uid, account.gid);
    await Promise.all(nodes.map((node) => node.restart()));
  } catch (error) {
    await stop();
    throw error;
  }
  return { nodes, urls: nodes.map((node) => node.url), stop };
}
