import { keepPreviousData, type UseQueryResult } from "@tanstack/react-query";
import { withQuery } from "../api/admin.ts";
import { useApi } from "../api/hooks.ts";
import type { Latency, SidecarList } from "../api/types.ts";

export type Kind = keyof Latency["kinds"];
export type Spreads = NonNullable<Latency["overall"]["ms"]>;
export type Time = keyof Spreads;

export const KINDS: Record<Kind, string> = {
  photo_search: "Searches by photo",
  vector_search: "Searches by product or vector",
  write: "Enriched writes",
  analyze: "Analyze",
  outfit: "Outfits judged",
  brands: "Similar brands",
  passed_through: "Passed through",
  background_image: "Background images",
};

export const STAGES: [Exclude<Time, "total">, string][] = [
  ["fetch", "Fetch"],
  ["decode", "Decode"],
  ["queue", "Queue"],
  ["embed", "Embed"],
  ["cluster", "Cluster"],
  ["sidecar", "Sidecar"],
];

export const useLatency = (
  range: Latency["range"],
  kind?: string,
  sidecar?: string,
): UseQueryResult<Latency> =>
  useApi<Latency>(withQuery("latency", { range, kind, sidecar }), {
    // No more often than a new point comes: the sidecar works each chart out afresh.
    refetchInterval: ({ state }) => 1_000 * (state.data?.step_seconds ?? 5),
    placeholderData: keepPreviousData,
  });

/** A single sidecar lists none, and is not asked again. */
export const useSidecars = (): SidecarList | undefined =>
  useApi<SidecarList>("sidecars", {
    refetchInterval: ({ state }) => state.data?.sidecars.length !== 0 && 5_000,
  }).data;
