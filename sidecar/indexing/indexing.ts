/** Wires up this folder for the composition root. Live writes and background work share their parts. */
import { setMaxListeners } from "node:events";
import type { Logger } from "pino";
import { postWith } from "../cluster/client.ts";
import { createHiddenVectorCheck } from "../cluster/hidden-vectors.ts";
import { createSizeLimit } from "../cluster/size-limit.ts";
import type { JobType } from "../jobs/job-type.ts";
import type { Rights } from "../proxy/rights.ts";
import type { Settings } from "../settings.ts";
import { type BackfillOptions, createBackfillJob } from "./background/backfill-job.ts";
import type { Background } from "./background/background.ts";
import { createConditionalWriter } from "./background/conditional-write.ts";
import { createPendingWorker } from "./background/pending-worker.ts";
import { createDocumentReader } from "./background/read-documents.ts";
import { createRefreshJob } from "./background/refresh-job.ts";
import { createRemoveJob } from "./background/remove-job.ts";
import { repairUntil } from "./background/repair.ts";
import { createRewriter } from "./background/rewriter.ts";
import { alone, type Team } from "./background/team.ts";
import { createIndexPreparer } from "./destinations.ts";
import { createEnricher, type Enrich } from "./enrich.ts";
import { createRecipients } from "./recipients.ts";
import { createReuseFinder } from "./reuse.ts";
import { readOrMakeSealKey } from "./seal-key.ts";
import { createSlotFiller, type FindPlaceholder } from "./slots.ts";
import { withStandby } from "./standby.ts";
import { createVersionings } from "./versioning.ts";
import { createWriteOrder } from "./write-order.ts";
import { createWriteHandler, type HandleWrite } from "./writes.ts";

interface Parts
  extends Pick<
    Background,
    | "client"
    | "registry"
    | "coverage"
    | "profiles"
    | "facts"
    | "images"
    | "embedders"
    | "tagger"
    | "mappings"
  > {
  team?: Team;
  rights: Rights;
  findPlaceholder: FindPlaceholder;
  clientsAreActive: () => boolean;
  settings: Settings;
  log: Logger;
}

export interface Indexing {
  write: HandleWrite;
  jobTypes: Record<string, JobType>;
  backfill: JobType<BackfillOptions>;
  background: Background;
  /** Starts the worker and the repair. */
  start(): void;
  stop(): Promise<unknown>;
}

export function createIndexing(parts: Parts): Indexing {
  const { client, coverage, mappings, images, settings, team = alone, log } = parts;
  const order = createWriteOrder();
  const versionings = createVersionings(parts.facts, log);
  const sizeLimit = createSizeLimit(client, settings.maxBodyBytes);
  const findReusable = createReuseFinder(coverage, (signal) => postWith(client, signal));
  const sealKey = readOrMakeSealKey(settings);
  const recipientOf = createRecipients({ ...parts, isOpen: !settings.upstream.auth });
  const fillOneModel = createSlotFiller(
    images,
    findReusable,
    recipientOf,
    parts.findPlaceholder,
    log,
    sealKey,
  );
  const fillSlots = withStandby(fillOneModel, images, parts.embedders, log);

  const hidesVectors = createHiddenVectorCheck(client);
  const read = createDocumentReader(client, hidesVectors);
  const writeChanges = createConditionalWriter({
    ...parts,
    read,
    hidesVectors,
    versionings,
    order,
    sizeLimit,
  });
  const rewriteHere = createRewriter(
    read,
    (...changes) => team.confirm().then(() => writeChanges(...changes)),
    parts.clientsAreActive,
  );
  const rewrite: Background["rewrite"] = (...page) => team.during(() => rewriteHere(...page));
  const background = { ...parts, team, versionings, fillSlots, hidesVectors, read, rewrite };
  const worker = createPendingWorker(background, log);
  function onPending(profile: string): void {
    worker.wake(profile);
    team.announce();
  }

  const prepareIndex = createIndexPreparer(coverage, mappings);
  const enrichHere = createEnricher({
    ...background,
    prepareIndex,
    othersWrite: team.role !== "single",
  });
  // Before, or a lease gained meanwhile would pass a write that was made under an old snapshot.
  // And afterwards, since enriching is what learns an index's versioning, and may outlast a lease.
  const enrich: Enrich = (...write) =>
    team.clearWrite().then(() => enrichHere(...write).finally(team.clearWrite));
  const { writeWaitMs: waitMs, repairEveryMs: everyMs } = settings;

  const backfill = createBackfillJob(background, onPending);

  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const loops: Promise<void>[] = [];
  return {
    write: createWriteHandler({
      registry: parts.registry,
      coverage,
      order,
      enrich,
      sizeLimit,
      onPending,
      waitMs,
      log,
    }),
    jobTypes: {
      backfill,
      refresh: createRefreshJob(background),
      remove: createRemoveJob(background),
    },
    backfill,
    background,
    start() {
      loops.push(worker.run(stopping.signal));
      if (everyMs > 0 && team.role !== "follower")
        loops.push(repairUntil(stopping.signal, background, { everyMs, onPending, log }));
    },
    stop() {
      stopping.abort();
      return Promise.all(loops);
    },
  };
}
