import { resolve } from "node:path";
import which from "which";
import { fillOnce } from "./cache.ts";
import { findJavaHome } from "./java.ts";
import { copyMavenArtifact } from "./maven-artifact.ts";
import { downloadArchive, ELASTIC_DOWNLOADS } from "./official-archive.ts";
import { installOpenSearch } from "./opensearch-package.ts";
import { type Product, releaseOf } from "./products.ts";
import { unpack } from "./unpack.ts";

export interface DistributionOptions {
  cacheDir: string;
  /** Takes the official archive even where Maven and Java exist. */
  preferArchive?: boolean;
  /** The folder that holds the official archives and their `.sha512` files. */
  archiveBaseUrl?: string;
  report?: (message: string) => void;
  signal?: AbortSignal;
}

export interface Distribution {
  product: Product;
  home: string;
  /** Absent where the distribution brings its own Java. */
  javaHome?: string;
}

type Installed = Omit<Distribution, "product">;

export async function obtainDistribution(
  version: string,
  options: DistributionOptions,
): Promise<Distribution> {
  const { product } = releaseOf(version);
  const obtain = product.name === "OpenSearch" ? obtainOpenSearch : obtainElasticsearch;
  return { product, ...(await obtain(version, options)) };
}

async function obtainOpenSearch(version: string, options: DistributionOptions): Promise<Installed> {
  const { product, number, label } = releaseOf(version);
  const javaHome = await findJavaHome(version);
  if (!javaHome) {
    const { oldest, newest } = product.java(number);
    throw new Error(`it needs a JDK ${oldest} ${newest < Infinity ? `to ${newest}` : "or later"}`);
  }
  const home = resolve(options.cacheDir, "opensearch", number);
  const fill = (scratch: string, signal: AbortSignal): Promise<string> => {
    options.report?.(`Downloading ${label} with micromamba`);
    return installOpenSearch(number, scratch, signal);
  };
  await fillOnce(home, fill, options.signal);
  return { home, javaHome };
}

/** The Maven artifact is a sixth of the official archive's size, so it is taken where it can run. */
async function obtainElasticsearch(
  version: string,
  options: DistributionOptions,
): Promise<Installed> {
  const { cacheDir, preferArchive, archiveBaseUrl = ELASTIC_DOWNLOADS, report } = options;
  const useMaven = !preferArchive && (await which("mvn", { nothrow: true }));
  const javaHome = useMaven ? await findJavaHome(version) : undefined;
  const home = resolve(cacheDir, "elasticsearch", `${version}-${javaHome ? "maven" : "official"}`);

  const fill = async (scratch: string, signal: AbortSignal): Promise<string> => {
    const origin = javaHome ? "with Maven" : `from ${archiveBaseUrl}`;
    report?.(`Downloading Elasticsearch ${version} ${origin}`);
    const archive = javaHome
      ? await copyMavenArtifact(version, scratch, signal)
      : await downloadArchive(archiveBaseUrl, version, scratch, signal);
    return unpack(archive, version);
  };
  await fillOnce(home, fill, options.signal);
  return { home, javaHome };
}
