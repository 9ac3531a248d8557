import type { Command } from "commander";
import type { AuditReport } from "../../audits/report.ts";
import { LookalikeError } from "../../errors.ts";
import { auditSettingsOf, type Profile } from "../../profiles/profile.ts";
import type { TuningReport } from "../../tuning/report.ts";
import { ownOptions, type Place, profileCommand } from "../command.ts";
import { jobCommand } from "../job-command.ts";
import { parseNumber, withAdoptionOptions, withModelOption } from "../options.ts";
import { queryString, segment } from "../paths.ts";
import { auditLines, intervalText, planText, tuningLines } from "../precision-lines.ts";
import { indicesBehind } from "../profiles/create.ts";
import { show } from "../terminal.ts";

type OfModel<Own = object> = Place<Own & { model?: string }>;

async function listed<Report>({ client, path, flags }: OfModel, kind: string): Promise<Report[]> {
  const { reports } = await client.admin<{ reports: (Report & { index: string })[] }>(
    "GET",
    `${path}/${kind}${queryString({ size: 100, model: flags.model })}`,
  );
  if (!flags.index) return reports;
  const behind = await indicesBehind(client, flags.index);
  return reports.filter((report) => behind.includes(report.index));
}

const summaryOf = ({
  id,
  created_at: date,
  index,
  precision_at,
  holds,
  plan,
}: AuditReport): string =>
  `${id}  ${date.slice(0, 16)}  ${index}  ${intervalText(precision_at[100])}  ${holds ? "holds" : "below target"}  ${planText(plan)}`;

async function showAudits(place: OfModel, id?: string): Promise<void> {
  const { client, path, flags } = place;
  if (id)
    return show(
      flags,
      await client.admin<AuditReport>("GET", `${path}/audits/${segment(id)}`),
      auditLines,
    );
  const audits = await listed<AuditReport>(place, "audits");
  show(flags, audits, () => audits.map(summaryOf), "No audits.");
}

async function latestTuning(place: OfModel): Promise<TuningReport> {
  const [latest] = await listed<TuningReport>(place, "tunings");
  if (latest) return place.client.admin("GET", `${place.path}/tunings/${latest.id}`);
  throw new LookalikeError("not_found", "Nothing has been tuned yet. Run: lookalike tune");
}

async function showPlans(place: OfModel): Promise<void> {
  show(place.flags, await latestTuning(place), (tuning) => [
    ...tuningLines(tuning),
    "Plans, with * on the frontier:",
    ...tuning.points.map(
      ({ name, plan, precision, latency_ms, frontier }, at) =>
        `${`${at + 1}`.padStart(3)} ${frontier ? "*" : " "} ${latency_ms.p50.toFixed(2)} ms  ${intervalText(precision)}  ${planText({ name, ...plan })}`,
    ),
  ]);
}

async function chosenPlan(place: OfModel<{ plan?: number }>): Promise<object> {
  const { plan: number } = place.flags;
  if (number === undefined) return {};
  const { plan } = (await latestTuning(place)).points[number - 1] ?? {};
  if (plan) return { plan };
  const reason = `No plan that probes has the number ${number}. See: lookalike plans`;
  throw new LookalikeError("not_found", reason);
}

async function schedule({ client, path, flags }: Place): Promise<void> {
  const { index: _index, target, ...changes } = ownOptions(flags);
  const before = await client.admin<Profile>("GET", path);
  const profile = {
    ...before,
    precision_target: (target as number | undefined) ?? before.precision_target,
    audits: { ...before.audits, ...changes },
  };
  if (target !== undefined || Object.keys(changes).length > 0)
    await client.admin("PUT", path, profile);
  show(flags, { target: profile.precision_target, ...auditSettingsOf(profile) }, (settings) =>
    Object.entries(settings).map(([key, value]) => `${key.replace("_", " ")}: ${value}`),
  );
}

export const auditCommand = (): Command =>
  jobCommand("audit", "audit", "measure the precision of the plan in use against exact search")
    .option("--queries <count>", "how many products to search for (default 500)", parseNumber)
    .option("--seed <number>", "picks the sample", parseNumber)
    .option("--codebook <id>", "measure one that is on standby", parseNumber)
    .option("--model <name>", "measure the model on standby, and compare it with the active one")
    .option("--activate", "tune first")
    .option("--no-activate", "leave even a failing plan in place");

export const auditsCommand = (): Command =>
  withModelOption(
    profileCommand("audits [id]", "list the latest audits, or print one", showAudits),
  );

export const tuneCommand = (): Command =>
  withAdoptionOptions(
    jobCommand("tune", "tune", "find the fastest plan that holds the precision target", chosenPlan),
  )
    .option("--plan <number>", "check and use this one of `lookalike plans`", parseNumber)
    .option("--activate", "also train and switch to a new codebook, if one would pay")
    .option("--no-activate", "only measure");

export const plansCommand = (): Command =>
  withModelOption(
    profileCommand("plans", "print the latest tuning's latencies and precisions", showPlans),
  );

export const scheduleCommand = (): Command =>
  profileCommand("schedule", "print or change the precision target and when audits run", schedule)
    .option("--target <share>", "the precision@100 to hold", parseNumber)
    .option("--every-hours <hours>", "between audits; 0 for no schedule", parseNumber)
    .option("--real-searches <count>", "how many to keep for audits; 0 keeps none", parseNumber)
    .option("--automatic", "let audits and tuning start by themselves")
    .option("--no-automatic", "start none");
