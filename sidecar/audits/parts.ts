import type { Logger } from "pino";
import type { Shelves } from "../codebooks/shelf.ts";
import type { Background } from "../indexing/background/background.ts";
import type { Planner } from "../search/planner.ts";
import type { ProvenPlans } from "../search/proven-plans.ts";
import type { RecentSearches } from "../search/recent-searches.ts";
import type { ReportStore } from "../store/reports.ts";
import type { TuningReport } from "../tuning/report.ts";
import type { AuditReport } from "./report.ts";

/** What audits, tuning and the codebooks' jobs share. */
export interface Parts {
  background: Background;
  shelves: Shelves;
  planner: Planner;
  proven: ProvenPlans;
  recentSearches: RecentSearches;
  audits: ReportStore<AuditReport>;
  tunings: ReportStore<TuningReport>;
  clientsAreActive: () => boolean;
  log: Logger;
}
