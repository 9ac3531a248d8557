import { constants } from "node:fs";
import { cp, lchown, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { engineAccount } from "./account.ts";
import type { Distribution } from "./distribution.ts";
import { fileRealm, type Security, TLS_SETTINGS, yamlLines } from "./file-realm.ts";
import type { Command } from "./supervisor.ts";

const DEFAULT_HEAP_MB = 1024;

export interface NodeOptions {
  heapMb?: number;
  /** Leaves out the optimising compiler, whose work a node that lives for minutes never earns back. */
  shortLived?: boolean;
  /** Added to `elasticsearch.yml`, over the launcher's own. */
  settings?: Record<string, string>;
  /** Turns security on. */
  security?: Security;
}

/** Lays out one node's configuration, data and logs in `folder`, and returns what starts it. */
export async function prepareNode(
  folder: string,
  distribution: Distribution,
  options: NodeOptions,
): Promise<Command> {
  const { program, variables } = distribution.product;
  const config = join(folder, "config");
  await cp(join(distribution.home, "config"), config, { recursive: true });
  const files = {
    [`${program}.yml`]: yamlLines(nodeSettings(folder, distribution, options)),
    "jvm.options": jvmOptions(await readFile(join(config, "jvm.options"), "utf8"), options),
    ...(options.security && fileRealm(options.security)),
  };
  for (const [name, lines] of Object.entries(files)) {
    await writeFile(join(config, name), `${lines.join("\n")}\n`);
  }
  for (const name of ["data", "logs", "tmp"]) await mkdir(join(folder, name));

  const account = engineAccount();
  // Root's cache is closed to other accounts, so its node gets a copy of the distribution.
  const home = account ? join(folder, "home") : distribution.home;
  if (account) {
    const mode = constants.COPYFILE_FICLONE;
    await cp(distribution.home, home, { recursive: true, verbatimSymlinks: true, mode });
    // The folder itself goes last: until then no other account can reach into it.
    for (const path of [...(await readdir(folder, { recursive: true })), "."]) {
      await lchown(join(folder, path), account.uid, account.gid);
    }
  }
  return {
    // Windows finds the `.bat` file by this name.
    file: join(home, "bin", program),
    ...account,
    env: {
      [`${variables}_JAVA_HOME`]: distribution.javaHome ?? "",
      [`${variables}_JAVA_OPTS`]: "",
      [`${variables}_PATH_CONF`]: config,
      [`${variables}_TMPDIR`]: join(folder, "tmp"),
    },
  };
}

/** The node writes this once it listens. */
export async function readNodeUrl(folder: string, scheme = "http"): Promise<string> {
  const [address] = (await readFile(join(folder, "logs", "http.ports"), "utf8")).split(/\s/);
  return `${scheme}://${address}`;
}

function nodeSettings(
  folder: string,
  { product }: Distribution,
  { settings, security }: NodeOptions,
): Record<string, string> {
  return {
    "path.data": join(folder, "data"),
    "path.logs": join(folder, "logs"),
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    // A port chosen here could be taken in the seconds before the node binds it.
    "http.port": "0",
    "transport.port": "0",
    "node.portsfile": "true",
    "cluster.routing.allocation.disk.threshold_enabled": "false",
    ...product.settings(security !== undefined),
    ...(security?.tls && TLS_SETTINGS),
    ...settings,
  };
}

function jvmOptions(shipped: string, options: NodeOptions): string[] {
  const { heapMb = DEFAULT_HEAP_MB, shortLived } = options;
  return [
    // Elasticsearch 8 would write its GC log into the cached distribution.
    ...shipped.split("\n").filter((line) => !line.includes("-Xlog:gc")),
    `-Xms${heapMb}m`,
    `-Xmx${heapMb}m`,
    "-XX:-HeapDumpOnOutOfMemoryError",
    // Touching the whole heap would slow the start.
    "-XX:-AlwaysPreTouch",
    ...(shortLived ? ["-XX:TieredStopAtLevel=1"] : []),
  ];
}
