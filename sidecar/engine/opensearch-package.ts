import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";

/** Installs conda-forge's build inside `scratch`, without its JDK, and returns its home folder. */
export async function installOpenSearch(
  version: string,
  scratch: string,
  signal: AbortSignal,
): Promise<string> {
  const prefix = join(scratch, "prefix");
  const source = ["--override-channels", "--channel", "conda-forge", `opensearch=${version}`];
  await execa(
    "micromamba",
    ["create", "--yes", "--quiet", "--no-deps", "--always-copy", "--prefix", prefix, ...source],
    { stdin: "ignore", cancelSignal: signal },
  );
  const home = join(prefix, "libexec", "opensearch");
  // A conda package holds no empty folder, and the node does not start without this one.
  await mkdir(join(home, "plugins"));
  return home;
}
