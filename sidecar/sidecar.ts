/** The composition root: the one place where the parts are made and handed to each other. */

import { mkdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Logger } from "pino";
import { requireToken } from "./api/access.ts";
import { readOrMakeTokens, type Tokens } from "./api/admin-token.ts";
import { analyzeRoutes } from "./api/analyze.ts";
import { createApi } from "./api/app.ts";
import { auditRoutes } from "./api/audits.ts";
import { brandRoutes } from "./api/brands.ts";
import { changeRoutes } from "./api/changes.ts";
import { codebookContentRoutes } from "./api/codebook-contents.ts";
import { codebookRoutes } from "./api/codebooks.ts";
import { colorCorrectionRoutes } from "./api/color-corrections.ts";
import { colorModelRoutes } from "./api/color-models.ts";
import { colorSampleRoutes } from "./api/color-sample.ts";
import { duplicateRoutes } from "./api/duplicates.ts";
import { imageRoutes } from "./api/images.ts";
import { indexRoutes } from "./api/indices.ts";
import { jobRoutes } from "./api/jobs.ts";
import { latencyRoutes } from "./api/latency.ts";
import { metricRoutes } from "./api/metrics.ts";
import { modelRoutes, profileModelRoutes } from "./api/models.ts";
import { outfitRoutes } from "./api/outfits.ts";
import { productRoutes } from "./api/products.ts";
import { profileRoutes } from "./api/profiles.ts";
import { recommendationRoutes } from "./api/recommendations.ts";
import { sessionRoutes } from "./api/session.ts";
import { sidecarRoutes } from "./api/sidecars.ts";
import { thumbnailRoutes } from "./api/thumbnails.ts";
import { trainedModelRoutes } from "./api/trained-models.ts";
import { loggingPlanChanges } from "./changes/automatic.ts";
import { createChangeLog } from "./changes/change-log.ts";
import { createClusterClient, postWith } from "./cluster/client.ts";
import { refuseOldEngine } from "./cluster/engine.ts";
import { createShelves } from "./codebooks/shelf.ts";
import { DEFAULT_COLOR_FILE, parseColorFile } from "./color/model-file.ts";
import { createFindJob } from "./duplicates/find-job.ts";
import { createPlaceholders } from "./duplicates/placeholders.ts";
import { downloadProgressBar } from "./embedding/download-progress.ts";
import type { Embedder } from "./embedding/embedder.ts";
import { createEmbedders } from "./embedding/embedders.ts";
import { createFleet } from "./fleet/fleet.ts";
import { createHealth } from "./health.ts";
import { createImageFetcher } from "./images/fetcher.ts";
import { createImageWork } from "./images/image-work.ts";
import { createProductImages } from "./images/product-images.ts";
import { createQueryImages } from "./images/query-images.ts";
import { createThumbnails } from "./images/thumbnails.ts";
import { createUploads } from "./images/uploads.ts";
import { createIndexing } from "./indexing/indexing.ts";
import { createInterceptor } from "./intercept.ts";
import type { JobType } from "./jobs/job-type.ts";
import { createJobRunner, type JobRunner } from "./jobs/runner.ts";
import { createMetrics } from "./metrics/metrics.ts";
import { withModelJobs } from "./models/jobs.ts";
import { keepRunning } from "./models/running.ts";
import { createMonitoring } from "./monitoring.ts";
import { createPrecision } from "./precision.ts";
import { createProfileAdmin } from "./profiles/admin.ts";
import { createCoverage } from "./profiles/coverage.ts";
import { createMappings } from "./profiles/mappings.ts";
import { createRegistry } from "./profiles/registry.ts";
import { createRights } from "./proxy/rights.ts";
import { startProxy } from "./proxy/server.ts";
import { createTraffic } from "./proxy/traffic.ts";
import { readCa } from "./proxy/trust.ts";
import { createUpstream } from "./proxy/upstream.ts";
import { recommendingJobs } from "./recommending/jobs.ts";
import { createTrainedModels } from "./recommending/models.ts";
import { createStyleSearch } from "./recommending/outfits/style-search.ts";
import { createCensuses } from "./search/censuses.ts";
import { createMultiSearchHandler } from "./search/multi-search.ts";
import { createPlanner } from "./search/planner.ts";
import { createProvenPlans } from "./search/proven-plans.ts";
import { createRecentSearches } from "./search/recent-searches.ts";
import { createReplyEditor } from "./search/replies.ts";
import { createClauseRewriter } from "./search/rewrite.ts";
import { createSearchHandler } from "./search/searches.ts";
import { createTargetFinder } from "./search/targets.ts";
import type { Settings } from "./settings.ts";
import { deleteBelongings } from "./store/belongings.ts";
import { createChangeStore } from "./store/changes.ts";
import { createCorrectionStore } from "./store/color-corrections.ts";
import { createColorModelStore } from "./store/color-models.ts";
import { openDatabase } from "./store/database.ts";
import { createDuplicateStore } from "./store/duplicates.ts";
import { createFactStore } from "./store/index-facts.ts";
import { createJobStore } from "./store/jobs.ts";
import { lasting } from "./store/lasting-facts.ts";
import { createOutfitSetStore } from "./store/outfit-sets.ts";
import { createPlaceholderStore } from "./store/placeholders.ts";
import { createPlanStore } from "./store/plans.ts";
import { createProfileStore } from "./store/profiles.ts";
import { createTrainedModelStore } from "./store/trained-models.ts";
import { createVectorCache } from "./store/vector-cache.ts";
import { createColorModels } from "./tagging/models.ts";
import { createTagging } from "./tagging/tagging.ts";
import { createTags } from "./tagging/tags.ts";
import { parseCodebookFile, STARTER_CODEBOOK } from "./tokens/codebook-file.ts";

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
  const starter = parseCodebookFile(readFileSync(STARTER_CODEBOOK, "utf8"));
  const shippedColors = parseColorFile(readFileSync(DEFAULT_COLOR_FILE, "utf8"));
  const upstream = createUpstream(settings.upstream.nodes, ca);
  const client = createClusterClient(settings.upstream, ca, upstream.nodes);
  await refuseOldEngine(client, log).catch(async (error) => {
    upstream.close();
    await client.close();
    throw error;
  });
  const database = openDatabase(settings.fleet.role === "follower" ? undefined : dataDir);
  const rights = createRights();

  const onDownload = downloadProgressBar();
  const embedders = await createEmbedders({
    model: settings.model,
    cacheDir,
    patchHeads: shippedColors.patch_heads,
    log,
    onDownload,
  });
  const monitoring = createMonitoring(database, embedders, log);
  const { monitor } = monitoring;
  const facts = lasting(createFactStore(database), log);
  const fleet = createFleet({ settings, database, facts, client, embedders, monitoring, log });
  const { renewed } = fleet;
  const fetcher = createImageFetcher(limits);
  const uploads = fleet.uploads(createUploads(dataDir));
  const cache = createVectorCache(database, settings.imageCacheEntries);
  const imageWork = createImageWork({ fetcher, uploads, embedders, cache, limits, monitor, log });
  const images = createQueryImages(imageWork, limits.maxBytes, monitor);

  const shelves = renewed("codebooks", () => createShelves(database, starter));
  const trained = renewed("trained_models", () =>
    createTrainedModels(createTrainedModelStore(database)),
  );
  const registry = createRegistry(
    createProfileStore(database),
    embedders.default.model,
    (...owner) => shelves(...owner).inUse(),
    trained.written,
  );
  const coverage = createCoverage(client, registry);
  const mappings = createMappings(client, coverage);
  const profiles = createProfileAdmin({ client, registry, coverage, mappings, embedders });
  const running = keepRunning(embedders, registry, log);

  const colorModels = renewed("color_models", () =>
    createColorModels(createColorModelStore(database), shippedColors),
  );
  const corrections = createCorrectionStore(database);
  const tags = createTags(registry, colorModels, corrections, log);
  const placeholders = renewed("placeholders", () =>
    createPlaceholders(createPlaceholderStore(database)),
  );
  const groups = createDuplicateStore(database);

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
    findPlaceholder: placeholders.find,
    images: createProductImages(imageWork, settings.fetchesPerHost, monitor),
    facts: fleet.facts,
    team: fleet.team,
    clientsAreActive: traffic.isRecent,
    settings,
    log,
  });
  const censuses = createCensuses(postWith(client), log);
  const proven = renewed("plans", () =>
    createProvenPlans(createPlanStore(database), censuses.forget),
  );
  const planner = createPlanner(proven, censuses);
  const recentSearches = createRecentSearches();
  const findTarget = fleet.whileCurrent(createTargetFinder(coverage, registry, rights));
  const findStyleSearch = createStyleSearch(trained, images);
  const rewrite = createClauseRewriter({
    findTarget,
    findStyleSearch,
    images,
    planner,
    recentSearches,
  });
  const replyEditor = createReplyEditor(coverage, registry);

  const { background } = indexing;
  const submit: JobRunner["submit"] = (...job) => jobs.submit(...job);
  const tagging = createTagging({ background, models: colorModels, corrections, tags, submit });
  const precision = createPrecision({
    background,
    database,
    shelves,
    planner,
    proven,
    recentSearches,
    clientsAreActive: traffic.isRecent,
    log,
  });

  const changes = createChangeLog(createChangeStore(database), log);
  const models = {
    ...precision.parts,
    backfill: indexing.backfill,
    queryImages: images,
    placeholders,
    colorModels,
    trained,
    changes,
    jobs: { submit, unfinished: () => jobs.unfinished() },
  };
  const outfitSets = createOutfitSetStore(database);
  const recommending = { background, trained, outfitSets, jobs: models.jobs, dataDir };
  const types = new Map<string, JobType>(
    Object.entries(
      withModelJobs(models, {
        ...indexing.jobTypes,
        ...tagging.jobTypes,
        ...precision.jobTypes,
        ...recommendingJobs(recommending),
        find_duplicates: createFindJob(precision.parts, groups),
      }),
    ).map(([name, type]) => [name, loggingPlanChanges(name, type, precision.parts, changes)]),
  );
  monitor.expectJobs(types.keys());
  const onFinished = monitor.jobFinished;
  const jobs: JobRunner = createJobRunner({
    store: createJobStore(database),
    registry,
    types,
    onFinished,
    spread: fleet.spread,
    log,
  });

  const { nodes } = upstream;
  const health = createHealth({ nodes, dataDir, running, metrics: monitoring.registry });
  registry.onRemove((name) => {
    // First, or a training would store its model afterwards.
    for (const { id, profile } of jobs.unfinished()) if (profile === name) jobs.cancel(id);
    deleteBelongings(database, name);
    for (const held of [shelves, proven, colorModels, placeholders, trained]) held.reload();
  });

  const adminOnly = fleet.admin(requireToken(tokens));
  const product = createApi({
    adminOnly,
    admin: {
      profiles: profileRoutes(background, tagging)
        .route("/", colorModelRoutes(registry, tagging))
        .route("/", colorCorrectionRoutes(registry, tagging))
        .route("/", colorSampleRoutes(background, tagging))
        .route("/", productRoutes(background))
        .route("/", duplicateRoutes({ background, images, groups, placeholders, submit }))
        .route("/", profileModelRoutes(models))
        .route("/", trainedModelRoutes(recommending, "outfits"))
        .route("/", trainedModelRoutes(recommending, "brands"))
        .route("/", outfitRoutes(recommending))
        .route("/", brandRoutes(recommending))
        .route("/", auditRoutes(precision.parts))
        .route("/", codebookRoutes(precision.parts))
        .route("/", codebookContentRoutes(precision.parts)),
      metrics: metricRoutes(createMetrics(monitoring.registry, precision.parts, jobs, running)),
      models: modelRoutes(models),
      latency: latencyRoutes(monitoring.history, running.main),
      changes: changeRoutes(changes),
      indices: indexRoutes(background),
      thumbnails: thumbnailRoutes(createThumbnails(imageWork.load, limits.maxPixels)),
      session: sessionRoutes(),
      sidecars: sidecarRoutes(fleet.list),
      jobs: jobRoutes(jobs),
    },
    images: imageRoutes(uploads, limits.maxBytes, adminOnly),
    ofIndices: [
      analyzeRoutes({ upstream, findTarget, images, tags, monitor, maxBodyBytes }),
      recommendationRoutes({ upstream, findTarget, trained, monitor }),
    ],
    changes,
    running,
    health,
    inStep: fleet.inStep,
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
    await Promise.all([jobs.close(), indexing.stop(), stopWatching?.()]);
    await fleet.close();
    await Promise.all([embedders.close(), fetcher.close(), client.close()]);
    monitoring.close();
    facts.close();
    database.$client.close();
  }

  await fleet.start(registry);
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
  jobs.resume();
  indexing.start();
  if (settings.fleet.role !== "follower")
    stopWatching = precision.watch(jobs, settings.watchEveryMs);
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
