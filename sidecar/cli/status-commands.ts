import { Command } from "commander";
import type { JobView } from "../api/jobs.ts";
import type { IndexStatus } from "../api/profiles.ts";
import type { PrecisionStatus } from "../audits/status.ts";
import { LookalikeError } from "../errors.ts";
import { readSettings } from "../settings.ts";
import { createAdminClient } from "./admin-client.ts";
import { followJob, reportJob, timeLeft } from "./follow-job.ts";
import { statusLines } from "./precision-lines.ts";
import { urlOption } from "./sidecar-client.ts";
import { printJson, printLines } from "./terminal.ts";

interface Flags {
  url?: string;
  json?: boolean;
  cancel?: boolean;
  delete?: string;
}

const lineOf = (job: JobView): string =>
  `${job.id}  ${job.type} ${job.profile}${job.automatic ? " (automatic)" : ""}: ${job.state}, ${job.progress.done}/${job.progress.total}${timeLeft(job)}`;

export function jobsCommand(): Command {
  return new Command("jobs")
    .description("list the latest jobs, or watch one")
    .argument("[id]", "the job to watch until it ends")
    .option("--cancel", "cancel that job")
    .option("--json", "print JSON")
    .addOption(urlOption())
    .action(async (id: string | undefined, { url, json, cancel }: Flags) => {
      if (cancel && !id) throw new LookalikeError("invalid_settings", "--cancel needs a job's id");
      const client = await createAdminClient(readSettings(process.env), url);
      if (id && !cancel) return reportJob(await followJob(client, id), json);
      if (id) {
        const job = await client.admin<JobView>(
          "POST",
          `/_lookalike/jobs/${encodeURIComponent(id)}/cancel`,
        );
        return json ? printJson(job) : printLines([lineOf(job)]);
      }
      const { jobs } = await client.admin<{ jobs: JobView[] }>("GET", "/_lookalike/jobs");
      return json ? printJson(jobs) : printLines(jobs.length > 0 ? jobs.map(lineOf) : ["No jobs."]);
    });
}

export function statusCommand(): Command {
  return new Command("status")
    .description(
      "show the ready, pending and failed products of every covered index, and its precision",
    )
    .option("--json", "print JSON")
    .addOption(urlOption())
    .action(async ({ url, json }: Flags) => {
      const client = await createAdminClient(readSettings(process.env), url);
      const { profiles } = await client.admin<{ profiles: { name: string }[] }>(
        "GET",
        "/_lookalike/profiles",
      );
      const asking = profiles.map(async ({ name: profile }) => {
        const { indices } = await client.admin<{ indices: IndexStatus[] }>(
          "GET",
          `/_lookalike/profiles/${profile}/status`,
        );
        const audited = await client.admin<{ indices: PrecisionStatus[] }>(
          "GET",
          `/_lookalike/profiles/${profile}/precision`,
        );
        return indices.map((status) => ({
          profile,
          ...status,
          precision: audited.indices.find(({ index }) => index === status.index),
        }));
      });
      const all = (await Promise.all(asking)).flat();
      if (json) return printJson(all);
      const lines = all.flatMap(
        ({
          profile,
          index,
          ready,
          pending,
          failed,
          other,
          refusal,
          commonest_errors: errors,
          precision,
        }) => [
          `${index} (profile ${profile}): ${ready} ready, ${pending} pending, ${failed} failed, ${other} with no image or not enriched`,
          ...errors.map(({ error, count }) => `  ${count} x ${error}`),
          ...(refusal ? [`  ${refusal}`] : []),
          ...statusLines(precision).map((line) => `  ${line}`),
        ],
      );
      printLines(lines.length > 0 ? lines : ["No profile covers an index."]);
    });
}

export function profilesCommand(): Command {
  return new Command("profiles")
    .description("print the profiles as JSON")
    .option(
      "--delete <name>",
      "delete this one first, with its trained models, outfits, codebooks, color corrections, placeholders and reports; its products keep what was added",
    )
    .addOption(urlOption())
    .action(async ({ url, delete: name }: Flags) => {
      const client = await createAdminClient(readSettings(process.env), url);
      if (name) await client.admin("DELETE", `/_lookalike/profiles/${encodeURIComponent(name)}`);
      printJson(
        (await client.admin<{ profiles: object[] }>("GET", "/_lookalike/profiles")).profiles,
      );
    });
}
