import type { Command } from "commander";
import type { JobView } from "../../api/jobs.ts";
import { LookalikeError } from "../../errors.ts";
import { type Call, ownOptions, sidecarCommand } from "../command.ts";
import { followJob, reportJob, timeLeft } from "../follow-job.ts";
import { withPaging } from "../options.ts";
import { queryString, segment } from "../paths.ts";
import { show } from "../terminal.ts";

const JOBS = "/_lookalike/jobs";

const lineOf = (job: JobView): string =>
  `${job.id}  ${job.type} ${job.profile}${job.automatic ? " (automatic)" : ""}: ${job.state}, ${job.progress.done}/${job.progress.total}${timeLeft(job)}`;

async function jobs({ client, flags }: Call<{ cancel?: boolean }>, id?: string): Promise<void> {
  if (id === undefined) {
    if (flags.cancel) throw new LookalikeError("invalid_settings", "--cancel needs a job's id");
    const query = queryString({ ...ownOptions(flags), profile: flags.profile });
    const reply = await client.admin<{ jobs: JobView[] }>("GET", JOBS + query);
    return show(flags, reply.jobs, (all) => all.map(lineOf), "No jobs.");
  }
  if (!flags.cancel) return reportJob(await followJob(client, id), flags);
  const job = await client.admin<JobView>("POST", `${JOBS}/${segment(id)}/cancel`);
  show(flags, job, () => [lineOf(job)]);
}

export const jobsCommand = (): Command =>
  withPaging(
    sidecarCommand("jobs [id]", "list the latest jobs, or watch one to its end", jobs),
    100,
  )
    .option("--cancel", "cancel that job")
    .option("--profile <name>", "list only this profile's")
    .option("--state <state>", "only queued, running, done, failed or cancelled ones")
    .option("--type <type>", "only this type, such as backfill");
