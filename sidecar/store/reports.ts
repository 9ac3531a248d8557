import { and, count, desc, eq, type SQL } from "drizzle-orm";
import type { Database } from "./database.ts";
import { keepNewest } from "./keep-newest.ts";
import { reports } from "./schema.ts";

const KEPT_A_PROFILE = { audit: 1_000, tuning: 100 };

export interface Page {
  index?: string;
  from: number;
  size: number;
}

export interface ReportStore<Report> {
  add(profile: string, indexUuid: string, report: Report): void;
  get(profile: string, id: string): Report | undefined;
  latest(profile: string, indexUuid: string): Report | undefined;
  /** Newest first. */
  list(profile: string, page: Page): { total: number; reports: Report[] };
}

export function createReportStore<Report extends { id: string; index: string }>(
  database: Database,
  kind: keyof typeof KEPT_A_PROFILE,
): ReportStore<Report> {
  const of = (profile: string, condition?: SQL): SQL | undefined =>
    and(eq(reports.kind, kind), eq(reports.profile, profile), condition);
  const read = (where: SQL | undefined, from = 0, size = 1): Report[] =>
    database
      .select()
      .from(reports)
      .where(where)
      .orderBy(desc(reports.position))
      .limit(size)
      .offset(from)
      .all()
      .map(({ report }) => report as Report);

  return {
    add(profile, indexUuid, report) {
      const { id, index } = report;
      database.insert(reports).values({ id, kind, profile, index, indexUuid, report }).run();
      keepNewest(database, reports, of(profile), KEPT_A_PROFILE[kind]);
    },
    get: (profile, id) => read(of(profile, eq(reports.id, id)))[0],
    latest: (profile, indexUuid) => read(of(profile, eq(reports.indexUuid, indexUuid)))[0],
    list(profile, { index, from, size }) {
      const where = of(profile, index === undefined ? undefined : eq(reports.index, index));
      const counted = database.select({ total: count() }).from(reports).where(where).get();
      return { total: counted?.total ?? 0, reports: read(where, from, size) };
    },
  };
}
