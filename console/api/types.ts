/** The API's own types. None of the sidecar's code comes with them. */
import type { z } from "zod";
import type { auditSummary } from "../../sidecar/audits/report.ts";
import type { tuningSummary } from "../../sidecar/tuning/report.ts";

export type { BrandList, BrandProducts } from "../../sidecar/api/brands.ts";
export type { Change } from "../../sidecar/api/changes.ts";
export type { CodebookDetail } from "../../sidecar/api/codebook-contents.ts";
export type { ColorReport, ColorStatus } from "../../sidecar/api/color-models.ts";
export type { ColorSample, Guessed } from "../../sidecar/api/color-sample.ts";
export type { Duplicates } from "../../sidecar/api/duplicates.ts";
export type { IndexList, Suggestion } from "../../sidecar/api/indices.ts";
export type { JobView } from "../../sidecar/api/jobs.ts";
export type { Latency } from "../../sidecar/api/latency.ts";
export type { ModelList, ProfileModel, ProfileModels } from "../../sidecar/api/models.ts";
export type { OutfitMap, OutfitPrototypes, OutfitUpload } from "../../sidecar/api/outfits.ts";
export type { PlaceholderList } from "../../sidecar/api/placeholders.ts";
export type { IndexStatus } from "../../sidecar/api/profiles.ts";
export type { Session } from "../../sidecar/api/session.ts";
export type { ThumbnailRequest } from "../../sidecar/api/thumbnails.ts";
export type { BrandModels, OutfitModels } from "../../sidecar/api/trained-models.ts";
export type { AuditReport, PlanView } from "../../sidecar/audits/report.ts";
export type { PrecisionStatus } from "../../sidecar/audits/status.ts";
export type { CodebookView } from "../../sidecar/codebooks/view.ts";
export type { ErrorBody } from "../../sidecar/errors.ts";
export type { SidecarList } from "../../sidecar/fleet/overview.ts";
export type { Crop } from "../../sidecar/images/decoder.ts";
export type { FailureGroup } from "../../sidecar/images/failure-groups.ts";
export type { ProductCard, ProductCards } from "../../sidecar/profiles/product-cards.ts";
export type { Profile } from "../../sidecar/profiles/profile.ts";
export type { SimilarBrands } from "../../sidecar/recommending/brands/similar.ts";
export type { OutfitJudgement } from "../../sidecar/recommending/outfits/judgement.ts";
export type { Clause } from "../../sidecar/search/clause.ts";
export type { Point, TuningReport } from "../../sidecar/tuning/report.ts";

export type AuditSummary = z.infer<typeof auditSummary>;
export type TuningSummary = z.infer<typeof tuningSummary>;
