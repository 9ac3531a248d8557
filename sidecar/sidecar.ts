/** The composition root: with wiring/, the one place where the parts are made and handed to each other. */

import { mkdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Logger } from "pino";
import { readOrMakeTokens, type Tokens } from "./api/admin-token.ts";
import { createClusterClient, postWith } from "./cluster/client.ts";
import { refuseOldEngine } from "./cluster/engine.ts";
import { DEFAULT_COLOR_FILE, parseColorFile } from "./color/model-file.ts";
import { downloadProgressBar } from "./embedding/download-progress.ts";
import type { Embedder } from "./embedding/embedder.ts";
import { createEmbedders } from "./embedding/embedders.ts";
import { createFleet } from "./fleet/fleet.ts";
import { createHealth } from "./health.ts";
import { createImageFetcher } from "./images/fetcher.ts";
import { createImageWork } from "./images/image-work.ts";
import { createProductImages } from "./images/product-images.ts";
import { createQueryImages } from "./images/query-images.ts";
import { createUploads } from "./images/uploads.ts";
import { createIndexing } from "./indexing/indexing.ts";
import { createInterceptor } from "./intercept.ts";
import { keepRunning } from "./models/running.ts";
import { createProfileAdmin } from "./profiles/admin.ts";
import { createCoverage } from "./profiles/coverage.ts";
import { createMappings } from "./profiles/mappings.ts";
import { createRights } from "./proxy/rights.ts";
import { startProxy } from "./proxy/server.ts";
import { createTraffic } from "./proxy/traffic.ts";
import { readCa } from "./proxy/trust.ts";
import { createUpstream } from "./proxy/upstream.ts";
import { createStyleSearch } from "./recommending/outfits/style-search.ts";
import { createCensuses } from "./search/censuses.ts";
import { createMultiSearchHandler } from "./search/multi-search.ts";
import { createPlanner } from "./search/planner.ts";
import { createRecentSearches } from "./search/recent-searches.ts";
import { createReplyEditor } from "./search/replies.ts";
import { createClauseRewriter } from "./search/rewrite.ts";
import { createSearchHandler } from "./search/searches.ts";
import { createTargetFinder } from "./search/targets.ts";
import type { Settings } from "./settings.ts";
import { openDatabase } from "./store/database.ts";
import { createVectorCache } from "./store/vector-cache.ts";
import { createTags } from "./tagging/tags.ts";
import { createJobs } from "./wiring/jobs.ts";
import { createMonitoring } from "./wiring/monitoring.ts";
import { createRouteTable } from "./wiring/routes.ts";
import { openStored } from "./wiring/stored.ts";

export interface Sidecar extends Tokens {
  url: string;
  /** Of the default model. */
  embedder: Embedder;
  close(): Promise<void>;
}

export async function startSidecar(settings: Settings, log: Logger): Promise<Sidecar> {
  const { dataDir, cacheDir, maxBodyBytes, images: limits } = settings;
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const tokens = readOrMakeTokens(settings);
  const ca = readCa(settings.upstream.caFile);
  const shippedColors = parseColorFile(readFileSync(DEFAULT_COLOR_FILE, "utf8"));
  const upstream = createUpstream(settings.upstream.nodes, ca);
  const client = createClusterClient(settings.upstream, ca, upstream.nodes);
  await refuseOldEngine(client, log).catch(async (error) => {
    upstream.close();
    await client.close();
    throw error;
  });
  const database = openDatabase(settings.fleet.role === "follower" ? undefined : dataDir);
  const rights = createRights({ guarded: settings.upstream.auth !== undefined });

  const onDownload = downloadProgressBar();
  const embedders = await createEmbedders({
    model: settings.model,
    cacheDir,
    patchHeads: shippedColors.patch_heads,
    log,
    onDownload,
  });
  const monitoring = createMonitoring(database, embedders, log);
  const { monitor, history, registry: metrics } = monitoring;
  const censuses = createCensuses(postWith(client), log);
  const stored = openStored({
    database,
    defaultModel: embedders.default.model,
    shippedColors,
    onPlanChange: censuses.forget,
    log,
  });
  const { registry } = stored;
  const fleet = createFleet({
    ...stored,
    settings,
    database,
    client,
    nodes: upstream.nodes,
    embedders,
    metrics,
    history,
    log,
  });

  const fetcher = createImageFetcher(limits);
  const uploads = fleet.uploads(createUploads(dataDir));
  const cache = createVectorCache(database, settings.imageCacheEntries);
  const imageWork = createImageWork({ fetcher, uploads, embedders, cache, limits, monitor, log });
  const images = createQueryImages(imageWork, limits.maxBytes, monitor);

  const coverage = createCoverage(client, registry);
  const mappings = createMappings(client, coverage);
  const profiles = createProfileAdmin({ client, registry, coverage, mappings, embedders });
  const running = keepRunning(embedders, registry, log);
  const tags = createTags(registry, stored.colorModels, stored.corrections, log);

  const traffic = createTraffic();
  const indexing = createIndexing({
    client,
    registry,
    coverage,
    mappings,
    profiles,
    rights,
    embedders,
    tagger: tags.tagger,
    findPlaceholder: stored.placeholders.find,
    images: createProductImages(imageWork, settings.fetchesPerHost, monitor),
    facts: fleet.facts,
    team: fleet.team,
    clientsAreActive: traffic.isRecent,
    settings,
    log,
  });

  const planner = createPlanner(stored.proven, censuses);
  const recentSearches = createRecentSearches();
  const findTarget = fleet.whileCurrent(createTargetFinder(coverage, registry, rights));
  const findStyleSearch = createStyleSearch(stored.trained, images);
  const rewrite = createClauseRewriter({
    findTarget,
    findStyleSearch,
    images,
    planner,
    recentSearches,
  });
  const replyEditor = createReplyEditor(coverage, registry);

  const jobs = createJobs({
    database,
    stored,
    indexing,
    tags,
    planner,
    recentSearches,
    queryImages: images,
    monitor,
    clientsAreActive: traffic.isRecent,
    spread: fleet.spread,
    dataDir,
    log,
  });
  const health = createHealth({ nodes: upstream.nodes, dataDir, running, metrics });
  const product = createRouteTable({
    settings,
    tokens,
    stored,
    jobs,
    fleet,
    upstream,
    findTarget,
    imageWork,
    uploads,
    running,
    monitoring,
    health,
    log,
  });
  const intercept = createInterceptor({
    registry,
    coverage,
    profiles,
    traffic,
    write: indexing.write,
    search: createSearchHandler(rewrite, replyEditor),
    multiSearch: createMultiSearchHandler(rewrite, replyEditor),
    replyEditor,
    publishAddress: settings.publishAddress,
    log,
  });

  let stopWatching: (() => Promise<void>) | undefined;
  async function release(): Promise<void> {
    upstream.close();
    running.stop();
    await Promise.all([jobs.runner.close(), indexing.stop(), stopWatching?.()]);
    await fleet.close();
    await Promise.all([embedders.close(), fetcher.close(), client.close()]);
    monitoring.close();
    stored.facts.close();
    database.$client.close();
  }

  await fleet.start();
  const { host, port } = settings;
  const proxy = await startProxy({
    host,
    port,
    tls: settings.tls,
    maxBodyBytes,
    maxBufferedBytes: settings.maxBufferedBytes,
    upstream,
    product,
    intercept: fleet.intercepting(intercept),
    onServed: monitor.served,
    log,
  }).catch((error) => release().then(() => Promise.reject(error)));
  jobs.runner.resume();
  indexing.start();
  if (settings.fleet.role !== "follower")
    stopWatching = jobs.precision.watch(jobs.runner, settings.watchEveryMs);
  return {
    url: proxy.url,
    ...tokens,
    embedder: embedders.default,
    async close() {
      health.noteStopping();
      await setTimeout(settings.stopDelayMs);
      await proxy.close();
      await release();
    },
  };
}
