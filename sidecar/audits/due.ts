/** Decides whether an index needs tuning or an audit. */
import { isDeepStrictEqual } from "node:util";
import type { Proven } from "../search/proven-plans.ts";
import { WORTH_TUNING } from "../tuning/report.ts";
import type { AuditReport, PlanView } from "./report.ts";

const HOUR_MS = 3_600_000;
/** Since the last tuning: times as many or as few products, and the share of images that moved. */
const GROWTH_TO_TUNE = 1.5;
const CHANGE_TO_TUNE = 0.5;
/** Since the last audit. */
const CHANGE_TO_AUDIT = 0.1;
/** An index that grows faster than this between two looks is still being filled. */
const STEADY = 0.02;

export interface Look {
  now: number;
  /** When the watch first saw the index, and the products at its last look. */
  seenSince: number;
  productsBefore?: number;
  products: number;
  target: number;
  everyHours: number;
  codebook?: number;
  proven: Proven;
  plan: PlanView;
  change?: number;
  audit?: AuditReport;
}

function needsTuning(look: Look): boolean {
  const { products, productsBefore = 0, target, codebook, change = 0, proven } = look;
  if (proven.failed) return true;
  if (products < WORTH_TUNING || Math.abs(products - productsBefore) > STEADY * products)
    return false;
  const { tuned } = proven;
  if (!tuned || tuned.target !== target || change > CHANGE_TO_TUNE) return true;
  if (codebook !== undefined && !tuned.codebooks.includes(codebook)) return true;
  return Math.max(products / tuned.products, tuned.products / products) >= GROWTH_TO_TUNE;
}

function needsAudit({ audit, plan, change = 0, everyHours, ...look }: Look): boolean {
  const since = audit ? Date.parse(audit.created_at) : look.seenSince;
  if (everyHours > 0 && look.now - since >= everyHours * HOUR_MS) return true;
  if (!audit) return plan.name === "probe" || look.proven.tuned !== undefined;
  if (!isDeepStrictEqual(plan, audit.plan) || audit.target !== look.target) return true;
  return Math.abs(change - (audit.change ?? 0)) > CHANGE_TO_AUDIT;
}

/** The audit comes first: it is quick, and it is what withdraws a plan that has stopped holding. */
export function dueJobs(look: Look): ("audit" | "tune")[] {
  if (look.products === 0) return [];
  return [
    ...(needsAudit(look) ? ["audit" as const] : []),
    ...(needsTuning(look) ? ["tune" as const] : []),
  ];
}
