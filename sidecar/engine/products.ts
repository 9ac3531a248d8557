/** How the two engines differ, to one who starts them. */
import { compareVersions } from "../version.ts";

export interface Product {
  name: "Elasticsearch" | "OpenSearch";
  /** The name of its start script and of its settings file. */
  program: string;
  /** What its environment variables start with. */
  variables: string;
  /** Answers 200 once the node serves requests. */
  readyPath: string;
  settings(secured: boolean): Record<string, string>;
  /** The Java releases that run a version of it. */
  java(number: string): { oldest: number; newest: number };
}

/** Older releases of both engines do not start on a later Java. */
const LAST_WITH_SECURITY_MANAGER = 23;

const isFrom = (first: string, number: string): boolean => compareVersions(number, first) >= 0;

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
  java: (number) => ({
    oldest: isFrom("9", number) ? 21 : 17,
    newest: isFrom("8.19", number) ? Infinity : LAST_WITH_SECURITY_MANAGER,
  }),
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
  java: (number) =>
    isFrom("3", number)
      ? { oldest: 21, newest: Infinity }
      : { oldest: 11, newest: LAST_WITH_SECURITY_MANAGER },
};

/** Of `9.2.0`, which is Elasticsearch, or of `opensearch-3.5.0`. */
export function releaseOf(version: string): { product: Product; number: string; label: string } {
  const number = version.replace(/^opensearch-/, "");
  const product = number === version ? elasticsearch : opensearch;
  return { product, number, label: `${product.name} ${number}` };
}
