/** Which routes stand where under `_lookalike`. */

import type { Logger } from "pino";
import { requireToken } from "../api/access.ts";
import type { Tokens } from "../api/admin-token.ts";
import { analyzeRoutes } from "../api/analyze.ts";
import { createApi } from "../api/app.ts";
import { auditRoutes } from "../api/audits.ts";
import { brandRoutes } from "../api/brands.ts";
import { changeRoutes } from "../api/changes.ts";
import { codebookContentRoutes } from "../api/codebook-contents.ts";
import { codebookRoutes } from "../api/codebooks.ts";
import { colorCorrectionRoutes } from "../api/color-corrections.ts";
import { colorModelRoutes } from "../api/color-models.ts";
import { colorSampleRoutes } from "../api/color-sample.ts";
import { duplicateRoutes } from "../api/duplicates.ts";
import { imageRoutes } from "../api/images.ts";
import { indexRoutes } from "../api/indices.ts";
import { jobRoutes } from "../api/jobs.ts";
import { latencyRoutes } from "../api/latency.ts";
import { metricRoutes } from "../api/metrics.ts";
import { modelRoutes, profileModelRoutes } from "../api/models.ts";
import { outfitRoutes } from "../api/outfits.ts";
import { placeholderRoutes } from "../api/placeholders.ts";
import { productRoutes } from "../api/products.ts";
import { profileRoutes } from "../api/profiles.ts";
import { recommendationRoutes } from "../api/recommendations.ts";
import { sessionRoutes } from "../api/session.ts";
import { sidecarRoutes } from "../api/sidecars.ts";
import { thumbnailRoutes } from "../api/thumbnails.ts";
import { trainedModelRoutes } from "../api/trained-models.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Health } from "../health.ts";
import type { ImageWork } from "../images/image-work.ts";
import { createThumbnails } from "../images/thumbnails.ts";
import type { Uploads } from "../images/uploads.ts";
import { createMetrics } from "../metrics/metrics.ts";
import type { RunningModels } from "../models/running.ts";
import type { Upstream } from "../proxy/upstream.ts";
import type { FindTarget } from "../search/targets.ts";
import type { Settings } from "../settings.ts";
import type { Jobs } from "./jobs.ts";
import type { Monitoring } from "./monitoring.ts";
import type { Stored } from "./stored.ts";

interface Parts {
  settings: Settings;
  tokens: Tokens;
  stored: Stored;
  jobs: Jobs;
  fleet: Fleet;
  upstream: Upstream;
  findTarget: FindTarget;
  imageWork: ImageWork;
  uploads: Uploads;
  running: RunningModels;
  monitoring: Monitoring;
  health: Health;
  log: Logger;
}

export function createRouteTable(parts: Parts): ReturnType<typeof createApi> {
  const { fleet, upstream, findTarget, running, monitoring, health, log } = parts;
  const { maxBodyBytes, images: limits } = parts.settings;
  const { registry, groups, placeholders, trained, changes } = parts.stored;
  const { runner, tagging, precision, recommending, models } = parts.jobs;
  const { background, queryImages: images } = models;
  const { monitor } = monitoring;
  const { submit } = runner;
  const { tags } = tagging;
  const adminOnly = fleet.admin(requireToken(parts.tokens));
  return createApi({
    adminOnly,
    admin: {
      profiles: profileRoutes(background, tagging)
        .route("/", colorModelRoutes(registry, tagging))
        .route("/", colorCorrectionRoutes(registry, tagging))
        .route("/", colorSampleRoutes(background, tagging))
        .route("/", productRoutes(background))
        .route("/", duplicateRoutes(registry, groups))
        .route("/", placeholderRoutes({ background, images, placeholders, submit }))
        .route("/", profileModelRoutes(models))
        .route("/", trainedModelRoutes(recommending, "outfits"))
        .route("/", trainedModelRoutes(recommending, "brands"))
        .route("/", outfitRoutes(recommending))
        .route("/", brandRoutes(recommending))
        .route("/", auditRoutes(precision.parts))
        .route("/", codebookRoutes(precision.parts))
        .route("/", codebookContentRoutes(precision.parts)),
      metrics: metricRoutes(createMetrics(monitoring.registry, precision.parts, runner, running)),
      models: modelRoutes(models),
      latency: latencyRoutes(monitoring.history, running.main),
      changes: changeRoutes(changes),
      indices: indexRoutes(background),
      thumbnails: thumbnailRoutes(createThumbnails(parts.imageWork.load, limits.maxPixels)),
      session: sessionRoutes(),
      sidecars: sidecarRoutes(fleet.list),
      jobs: jobRoutes(runner),
    },
    images: imageRoutes(parts.uploads, limits.maxBytes, adminOnly),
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
}
