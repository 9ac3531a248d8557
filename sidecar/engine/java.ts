import { readdir } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import which from "which";
import { engineAccount } from "./account.ts";
import { releaseOf } from "./products.ts";

const PROBE_TIMEOUT_MS = 20_000;

interface Jdk {
  home: string;
  major: number;
}

/**
 * The home of a JDK that can run this engine. One that the user names comes first, then the
 * newest, because vector search uses SIMD only from Java 21 on.
 */
export async function findJavaHome(engineVersion: string): Promise<string | undefined> {
  const { product, number } = releaseOf(engineVersion);
  const { oldest, newest } = product.java(number);
  const suitable = async (programs: string[]): Promise<Jdk[]> =>
    (await Promise.all(programs.map(probe))).flatMap((jdk) =>
      jdk && jdk.major >= oldest && jdk.major <= newest ? jdk : [],
    );

  const namedHomes = [process.env[`${product.variables}_JAVA_HOME`], process.env.JAVA_HOME];
  const [named] = await suitable(namedHomes.flatMap((home) => (home ? javaIn(home) : [])));
  if (named) return named.home;

  const onPath = (await which("java", { all: true, nothrow: true })) ?? [];
  const found = await suitable([...onPath, ...(await installedHomes()).map(javaIn)]);
  return found.sort((a, b) => b.major - a.major)[0]?.home;
}

function javaIn(home: string): string {
  return join(home, "bin", "java");
}

async function installedHomes(): Promise<string[]> {
  const folders: [parent: string, inner?: string][] = [
    ["/usr/lib/jvm"],
    ["/usr/java"],
    [join(homedir(), ".sdkman/candidates/java")],
    [join(homedir(), ".jdks")],
    ["/Library/Java/JavaVirtualMachines", "Contents/Home"],
    [join(homedir(), "Library/Java/JavaVirtualMachines"), "Contents/Home"],
    ["C:\\Program Files\\Java"],
    ["C:\\Program Files\\Eclipse Adoptium"],
  ];
  const homes = folders.map(async ([parent, inner = ""]) => {
    const names = await readdir(parent).catch(() => []);
    return names.map((name) => join(parent, name, inner));
  });
  return (await Promise.all(homes)).flat();
}

/** Runs as the node's own account, which cannot read a JDK in root's home folder. */
async function probe(java: string): Promise<Jdk | undefined> {
  const { all } = await execa(java, ["-XshowSettings:properties", "--list-modules"], {
    ...engineAccount(),
    cwd: tmpdir(),
    all: true,
    reject: false,
    timeout: PROBE_TIMEOUT_MS,
  });
  const home = all?.match(/^\s*java\.home = (.+)$/m)?.[1];
  // The engine attaches an agent to itself, which a bare JRE has no module for.
  const major = all?.match(/^jdk\.attach@(\d+)/m)?.[1];
  return home && major ? { home, major: Number(major) } : undefined;
}
