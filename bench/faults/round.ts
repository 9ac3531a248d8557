/** One fault, under writes, searches and a backfill, on indices of its own; then the reckoning. */
import { setTimeout } from "node:timers/promises";
import type { JobView } from "../../sidecar/api/jobs.ts";
import { bodyOf, waitFor } from "./http.ts";
import { createInspection, type Inspect } from "./inspection.ts";
import type { Violation } from "./ledger.ts";
import { type Load, startLoad } from "./load.ts";
import { PROFILE, type Rig } from "./rig.ts";
import { createSearcher, type PhotoKind, type SearchCounts } from "./searcher.ts";
import { createWriter, type Writer } from "./writer.ts";

const JOB_PER_SECOND = 3;
/** A failed image's fifth try comes 80 seconds after its first, and its sixth after 242. */
const FINISH_MS = 300_000;

export interface Pace {
  /** Requests a second, of writes and of ordinary searches each. */
  rate: number;
  /** Of load before the fault, and again after it. */
  calmMs: number;
  /** How long a fault lasts that does not end by itself. */
  faultMs: number;
}

export interface Scene extends Rig {
  pace: Pace;
  load: Load;
  writer: Writer;
  searches: SearchCounts;
}

/** Does the harm and undoes it. Throws if the sidecar does not show it as it should. */
export type Fault = (scene: Scene) => Promise<void>;

export interface Trial {
  fault: Fault;
  /** The searches by photo that must be answered all through it. */
  spares: PhotoKind[];
}

export interface Outcome {
  writes: Writer["counts"];
  searches: SearchCounts;
  /** Documents that were not finished when the load stopped, and how long they then took. */
  leftOver: number;
  finishSeconds: number;
  /** Every broken promise. */
  problems: string[];
}

export type Play = (trial: Trial, pace: Pace) => Promise<Outcome>;

async function finishing(inspect: Inspect, { ledger }: Writer) {
  const isUnfinished = ({ kind }: Violation): boolean => kind === "unfinished";
  const started = performance.now();
  let violations = await inspect(ledger);
  const leftOver = violations.filter(isUnfinished).length;
  while (violations.some(isUnfinished) && performance.now() - started < FINISH_MS) {
    await setTimeout(500);
    violations = await inspect(ledger);
  }
  return { leftOver, finishSeconds: leftOver && (performance.now() - started) / 1000 };
}

export function createPlay(rig: Rig): Play {
  const { sidecar, photos, direct } = rig;
  const inspect = createInspection(rig);
  let round = 0;

  /** It is still at work when the fault comes. With a query, it leaves the repair no licence to cover up. */
  async function startBackfill(writer: Writer, index: string, { calmMs }: Pace) {
    await writer.add(direct, Math.ceil(JOB_PER_SECOND * (calmMs / 1000 + 3)), { old: true });
    const options = { index, query: { term: { old: true } }, max_per_second: JOB_PER_SECOND };
    const job = { type: "backfill", profile: PROFILE, versioning: "internal", ...options };
    const { id } = await bodyOf(sidecar.admin<JobView>("POST", "/_lookalike/jobs", job));
    return async () => (await sidecar.admin<JobView>("GET", `/_lookalike/jobs/${id}`)).body;
  }

  return async ({ fault, spares }, pace) => {
    const prefix = `${PROFILE}-${++round}`;
    const indices = { internal: `${prefix}-internal`, external: `${prefix}-external` };
    const settings = { number_of_shards: 2, number_of_replicas: rig.nodes.length - 1 };
    for (const index of Object.values(indices))
      await bodyOf(sidecar.call("PUT", `/${index}?wait_for_active_shards=all`, { settings }));
    const writer = createWriter(indices, photos.newUrl, round);
    const searcher = createSearcher(rig, indices.internal);
    const viewJob = await startBackfill(writer, indices.internal, pace);
    const crashesBefore = sidecar.crashes();

    const load = startLoad(sidecar.call, [
      [pace.rate, writer.write],
      [pace.rate, searcher.ordinary],
      [pace.rate / 4, searcher.byPhoto],
      [pace.rate / 2, searcher.elsewhere],
    ]);
    try {
      await setTimeout(pace.calmMs);
      const scene = { ...rig, pace, load, writer, searches: searcher.counts };
      await searcher.during(spares, () => fault(scene));
      await setTimeout(pace.calmMs);
    } finally {
      await load.stop();
    }
    if (sidecar.crashes() > crashesBefore) throw new Error(`a crash:\n${sidecar.logTail()}`);

    const finished = await finishing(inspect, writer);
    const job = await waitFor("the job", () =>
      viewJob().then((view) => view.finished_at !== null && view),
    );
    // Only now has everything ended that could still change a document.
    const violations = [...writer.violations, ...(await inspect(writer.ledger))];
    const { model, degraded = [] } = await sidecar.health();
    await bodyOf(sidecar.call("DELETE", `/${Object.values(indices)}`));
    const problems = [
      ...violations.map(({ kind, where, detail }) => `${kind}: ${where} ${detail}`),
      ...searcher.counts.wronglyFailed,
      ...(job.state === "done" ? [] : [`the job is ${job.state}: ${job.error}`]),
      ...(model ? [] : ["health gives no report"]),
      ...degraded.map(({ reason }) => `still degraded: ${reason}`),
    ];
    return { writes: writer.counts, searches: searcher.counts, ...finished, problems };
  };
}
