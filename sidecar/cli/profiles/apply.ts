import { LookalikeError } from "../../errors.ts";
import type { Profile } from "../../profiles/profile.ts";
import type { Call } from "../command.ts";
import { confirm } from "../confirm.ts";
import { EXIT, exitWith } from "../exit-codes.ts";
import { listProfiles } from "../find-profile.ts";
import { exitCodeOf, followJob } from "../follow-job.ts";
import { profilePath } from "../paths.ts";
import { withClock } from "../progress.ts";
import type { SidecarClient } from "../sidecar-client.ts";
import { note, show } from "../terminal.ts";
import { readProfilesFile } from "./file.ts";
import { differences, planFor, type Step } from "./plan.ts";
import { withTemplateFilled } from "./templates.ts";

export interface ApplyFlags {
  dryRun?: boolean;
  check?: boolean;
  prune?: boolean;
  yes?: boolean;
  encoding?: string;
}

interface Outcome extends Step {
  warnings?: string[];
  retag_job?: string;
}

const WORDS: Record<Step["action"], [planned: string, done: string]> = {
  create: ["would be created", "created"],
  update: ["would be updated", "updated"],
  delete: ["would be deleted", "deleted"],
  none: ["unchanged", "unchanged"],
  keep: ["not in the file; only --prune deletes it", "not in the file; only --prune deletes it"],
};

export const deletionWarning = (names: string[]): string =>
  `Deleting ${names.join(" and ")} also deletes its trained models, outfits, codebooks, color corrections, placeholders and reports, for good.`;

const changes = ({ action }: Step): boolean => action !== "none" && action !== "keep";

const linesOf = (
  { name, action, differences, warnings = [] }: Outcome,
  done: boolean,
): string[] => [
  `${name}: ${WORDS[action][done ? 1 : 0]}`,
  ...differences.flatMap(({ setting, from, to }) => [
    ...(from === undefined ? [] : [`  - ${setting}: ${JSON.stringify(from)}`]),
    ...(to === undefined ? [] : [`  + ${setting}: ${JSON.stringify(to)}`]),
  ]),
  ...warnings.map((warning) => `  Warning: ${warning}`),
];

async function put(client: SidecarClient, wanted: Profile, before?: Profile): Promise<Outcome> {
  const { name } = wanted;
  // A new model is downloaded before the reply.
  const putting = client.admin<Outcome>("PUT", profilePath(name), wanted);
  const { warnings = [], retag_job } = await withClock(`Applying ${name}`, putting);
  if (retag_job) exitWith(exitCodeOf(await followJob(client, retag_job)));
  // Read back, because the sidecar keeps its model where the file names the one on standby.
  const after = await client.admin<Profile>("GET", profilePath(name));
  for (const { setting, from } of differences(after, wanted))
    warnings.push(`${setting} stays ${JSON.stringify(from)}: write that in the file`);
  const made = differences(before, after);
  const action = !before ? "create" : made.length > 0 ? "update" : "none";
  return { name, action, differences: made, warnings, retag_job };
}

export async function applyFile({ client, flags }: Call<ApplyFlags>, file = ""): Promise<void> {
  const inFile = await readProfilesFile(file, flags.encoding);
  const stored = await listProfiles(client);
  const named = (profiles: Profile[], name: string): Profile | undefined =>
    profiles.find((profile) => profile.name === name);
  const wanted = inFile.map((each) =>
    withTemplateFilled(each, named(stored, each.name), process.env),
  );
  const steps = planFor(wanted, stored, Boolean(flags.prune));

  const applied = !flags.dryRun && !flags.check;
  const doomed = steps.filter(({ action }) => action === "delete").map(({ name }) => name);
  if (applied && doomed.length > 0) await confirm(deletionWarning(doomed), flags);
  if (flags.check && steps.some(changes)) exitWith(EXIT.needsAttention);

  async function take(step: Step): Promise<Outcome> {
    if (!applied || !changes(step)) return step;
    const profile = named(wanted, step.name);
    if (profile) return put(client, profile, named(stored, step.name));
    await client.admin("DELETE", profilePath(step.name));
    return step;
  }
  const profiles: Outcome[] = [];
  for (const step of steps) {
    const outcome = await take(step).catch((error) => {
      for (const line of profiles.filter(changes).flatMap((done) => linesOf(done, true)))
        note(line);
      if (error instanceof LookalikeError) error.message = `${step.name}: ${error.message}`;
      throw error;
    });
    profiles.push(outcome);
  }
  const result = { applied, changed: profiles.some(changes), profiles };
  show(flags, result, () => profiles.flatMap((each) => linesOf(each, applied)), "No profiles.");
}
