/** How the two engines differ, to one who starts them. */
export interface Product {
  name: "Elasticsearch" | "OpenSearch";
  /** The name of its start script and of its settings file. */
  program: string;
  /** What its environment variables start with. */
  variables: string;
  /** Answers 200 once the node serves requests. */
  readyPath: string;
  settings(secured: boolean): Record<string, string>;
  /** The Java releases that run a major version of it. */
  java(major: number): { oldest: number; newest: number };
}

const elasticsearch: Product = {
  name: "Elasticsearch",
  program: "elasticsearch",
  variables: "ES",
  // The licence is the last thing that a new cluster sets up, after it has elected its master.
  readyPath: "/_license",
  settings: (secured) => ({
    "xpack.ml.enabled": "false",
    "xpack.security.enabled": String(secured),
    "xpack.security.autoconfiguration.enabled": "false",
  }),
  java: (major) => ({ oldest: major >= 9 ? 21 : 17, newest: Infinity }),
};

const opensearch: Product = {
  name: "OpenSearch",
  program: "opensearch",
  variables: "OPENSEARCH",
  readyPath: "/_cluster/health?wait_for_status=yellow",
  settings(secured) {
    if (secured) throw new Error("conda-forge's build has no security plugin");
    return {};
  },
  // Version 2 needs the security manager, which Java 24 took away.
  java: (major) => (major >= 3 ? { oldest: 21, newest: Infinity } : { oldest: 11, newest: 23 }),
};

/** Of `9.2.0`, which is Elasticsearch, or of `opensearch-3.5.0`. */
export function releaseOf(version: string): { product: Product; number: string; label: string } {
  const number = version.replace(/^opensearch-/, "");
  const product = number === version ? elasticsearch : opensearch;
  return { product, number, label: `${product.name} ${number}` };
}
