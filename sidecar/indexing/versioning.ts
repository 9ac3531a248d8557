/** Which way of writing in the background cannot harm the application's own writes to an index. */
import type { Logger } from "pino";
import type { CoveredIndex } from "../profiles/coverage.ts";
import { prunesSource } from "../profiles/mappings.ts";
import type { WriteItem } from "../proxy/ndjson.ts";
import type { FactStore, Versioning } from "../store/index-facts.ts";
import { versionings } from "../store/schema.ts";

/** A rewrite lands within seconds of its last check, and a delete must be remembered for longer. */
const MIN_GC_DELETES_MS = 30_000;

/**
 * `update` is an update with `if_seq_no`. It would take the version number that an externally
 * versioned application uses next, so there the document is indexed again at its own version.
 */
export type Method = "update" | "same_version";

export type Safety =
  { method: Method; refusal?: undefined } | { method?: undefined; refusal: string };

export interface Versionings {
  /** Whether `seen` would make the index's versioning stricter than is known. */
  isNews(index: CoveredIndex, seen: Versioning | undefined): boolean;
  learn(index: CoveredIndex, seen: Versioning | undefined): void;
  safetyOf(index: CoveredIndex, assumed?: Versioning): Safety;
}

const strictness = (versioning: Versioning | null | undefined): number =>
  versioning ? versionings.indexOf(versioning) : -1;

export function versioningIn({
  action,
  version = "",
  versionType = "internal",
}: WriteItem): Versioning | undefined {
  // Any application may send a plain delete.
  if (versionType === "internal") return action === "delete" ? undefined : "internal";
  const refusedByCluster = !/^\d+$/.test(version) || action === "update" || action === "create";
  if (refusedByCluster) return undefined;
  if (versionType === "external_gte") return versionType;
  return versionType === "external" || versionType === "external_gt" ? "external" : undefined;
}

/** The strictest among the items. */
export function versioningOf(items: WriteItem[]): Versioning | undefined {
  const seen = new Set(items.map(versioningIn));
  return versionings.findLast((versioning) => seen.has(versioning));
}

function safetyUnder(index: CoveredIndex, versioning: Versioning | undefined): Safety {
  const refuse = (why: string): Safety => ({
    refusal: `[${index.name}] cannot be rewritten safely: ${why}`,
  });
  if (prunesSource(index)) {
    return refuse(
      "its mapping keeps fields out of _source, and a rewrite would drop them. Send the products through the sidecar instead",
    );
  }
  if (versioning === "internal") return { method: "update" };
  if (versioning === "external_gte") {
    return refuse(
      "the application writes with version_type=external_gte, so a rewrite could undo a newer write of the same version. Send the products through the sidecar instead",
    );
  }
  if (!versioning) {
    return refuse(
      'the sidecar has seen no write to it, and must know whether the application sets version_type. Give the job "versioning": "internal" (--versioning internal) if it does not, or "external" if it does',
    );
  }
  if (index.hasFinalPipeline)
    return refuse("it has external versions and a final pipeline, which would run twice");
  if (index.gcDeletesMs < MIN_GC_DELETES_MS) {
    return refuse(
      `it has external versions and index.gc_deletes under ${MIN_GC_DELETES_MS / 1000}s, so a rewrite could revive a deleted document`,
    );
  }
  return { method: "same_version" };
}

export function createVersionings(facts: FactStore, log: Logger): Versionings {
  const isNews: Versionings["isNews"] = (index, seen) =>
    strictness(seen) > strictness(facts.get(index.uuid).versioning);

  return {
    isNews,
    learn(index, seen) {
      try {
        if (isNews(index, seen)) facts.update(index.uuid, { versioning: seen });
      } catch (error) {
        log.error({ err: error }, `the versioning of [${index.name}] could not be stored`);
      }
    },
    safetyOf: (index, assumed) =>
      safetyUnder(
        index,
        isNews(index, assumed) ? assumed : (facts.get(index.uuid).versioning ?? undefined),
      ),
  };
}
