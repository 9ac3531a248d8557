/** Labels are profiles, their indices that exist, and small fixed sets. */
import { Gauge, Registry } from "prom-client";
import type { Parts } from "../audits/parts.ts";
import { type PrecisionStatus, statusOf } from "../audits/status.ts";
import { reasonOf } from "../cluster/client.ts";

type Reading = (status: PrecisionStatus) => number | undefined;

const BY_INDEX: Record<string, [help: string, read: Reading]> = {
  precision_target: ["The precision@100 that the profile asks for.", ({ target }) => target],
  precision_below_target: [
    "1 when the latest audit fell short of the target.",
    ({ state }) => Number(state === "below_target"),
  ],
  audit_timestamp_seconds: [
    "When the latest audit began.",
    ({ audit }) => audit && Date.parse(audit.created_at) / 1000,
  ],
  plan_probed_share: [
    "The share of the images that each position probes; 1 while searches scan.",
    ({ plan }) => plan.share ?? 1,
  ],
  codebook_advised: ["1 when a new codebook would pay.", ({ advice }) => Number(Boolean(advice))],
  codebook_coverage: [
    "The share of products with the active codebook's tokens, at the latest audit.",
    ({ audit }) => audit?.codebook?.coverage,
  ],
  codebook_drift: [
    "The growth of the quantisation error since training, at the latest audit.",
    ({ audit }) => audit?.codebook?.drift,
  ],
  codebook_imbalance: [
    "How many times fuller an image's cell is than an even one, at the latest audit.",
    ({ audit }) => audit?.codebook?.balance?.imbalance,
  ],
};

export interface Metrics {
  contentType: string;
  /** In Prometheus's text format. */
  scrape(): Promise<string>;
}

export function createMetrics(parts: Parts): Metrics {
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `lookalike_${name}`, help, labelNames, registers: [registry] });
  const labels = ["profile", "index"];
  const known = gauge(
    "precision_known",
    "0 when the profile's indices could not be read.",
    "profile",
  );
  const mean = gauge("precision", "Precision at k, by the latest audit.", ...labels, "k");
  const lower = gauge("precision_lower_bound", "Of its 95% confidence interval.", ...labels, "k");
  const byIndex = Object.entries(BY_INDEX).map(
    ([name, [help, read]]) => [gauge(name, help, ...labels), read] as const,
  );

  function record(profile: string, status: PrecisionStatus): void {
    const own = { profile, index: status.index };
    for (const [k, precision] of Object.entries(status.audit?.precision_at ?? {})) {
      mean.set({ ...own, k }, precision.mean);
      lower.set({ ...own, k }, precision.lower);
    }
    for (const [each, read] of byIndex) {
      const value = read(status);
      if (value !== undefined) each.set(own, value);
    }
  }

  async function scrape(): Promise<string> {
    const asking = parts.background.registry.all().map(async (layout) => ({
      profile: layout.profile.name,
      statuses: await statusOf(parts, layout).catch(
        (error) => void parts.log.warn(`no precision metrics: ${reasonOf(error)}`),
      ),
    }));
    const profiles = await Promise.all(asking);
    for (const each of [known, mean, lower, ...byIndex.map(([own]) => own)]) each.reset();
    for (const { profile, statuses } of profiles) {
      known.set({ profile }, Number(statuses !== undefined));
      for (const status of statuses ?? []) record(profile, status);
    }
    return registry.metrics();
  }

  return { contentType: registry.contentType, scrape };
}
