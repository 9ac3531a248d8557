import { type EmbedderOptions, hubAccess } from "../../embedding/embedder.ts";
import type { ModelInfo } from "../../embedding/model-info.ts";
import { locate } from "../../embedding/model-source.ts";
import type { Candidate } from "../../embedding/runtime.ts";
import {
  allowedCandidates,
  candidatesFor,
  forcing,
  nameOf,
} from "../../embedding/selection/candidates.ts";
import { chooseAfresh } from "../../embedding/selection/choose.ts";
import { contestFor } from "../../embedding/selection/contest.ts";
import { fastestOf } from "../../embedding/selection/findings.ts";
import { messageOf } from "../../errors.ts";
import { withClock } from "../progress.ts";
import { printable } from "../terminal.ts";

export interface ModelReport {
  name: string;
  id?: string;
  dims?: number;
  has_text?: boolean;
  candidates: (Candidate & {
    /** Whether the sidecar would run on it, under the settings. */
    chosen: boolean;
    images_a_second?: number;
    /** The worst of the trial images, against float32 on the CPU. */
    cosine?: number;
    /** Why it cannot be used. */
    reason?: string;
  })[];
  problems: string[];
}

/** Tries every candidate afresh, whatever the settings force. The sidecar's next start goes by the result. */
export async function examineModel(
  name: string,
  resolve: (signal: AbortSignal) => Promise<ModelInfo>,
  options: EmbedderOptions,
): Promise<ModelReport> {
  const ending = new AbortController();
  const { signal } = ending;
  const report: ModelReport = { name, candidates: [], problems: [] };
  try {
    const model = await resolve(signal);
    Object.assign(report, {
      name: model.name,
      id: model.id,
      dims: model.dims,
      has_text: Boolean(model.text),
    });
    const all = candidatesFor(model);
    const located = await locate(model, hubAccess(options), signal);
    const patchHead = options.patchHeads?.[model.id];
    const contest = await contestFor(model, located, all, { ...options, patchHead, signal });
    const { verdicts } = await withClock(`Trying ${printable(model.name)}`, chooseAfresh(contest));
    const chosen = fastestOf(
      all.filter((candidate) => !forcing(options.model, candidate)),
      verdicts,
    );
    report.candidates = all.map((candidate) => {
      const verdict = verdicts[nameOf(candidate)] ?? {
        failure: "there is no float32 on the CPU to compare it with",
      };
      const found =
        "failure" in verdict
          ? { reason: verdict.failure }
          : { images_a_second: verdict.imagesASecond, cosine: verdict.cosine };
      return { ...candidate, chosen: candidate === chosen, ...found };
    });
    allowedCandidates(model, options.model);
    const settings = forcing(options.model);
    if (!chosen) throw new Error(settings ? `${settings} cannot be used` : "no runtime can run it");
  } catch (error) {
    report.problems.push(`${report.name}: ${messageOf(error)}`);
  } finally {
    ending.abort();
  }
  return report;
}
