import type { Command } from "commander";
import type { IndexStatus } from "../../api/profiles.ts";
import type { PrecisionStatus } from "../../audits/status.ts";
import { type Call, sidecarCommand } from "../command.ts";
import { listProfiles } from "../find-profile.ts";
import { profilePath } from "../paths.ts";
import { statusLines } from "../precision-lines.ts";
import type { SidecarClient } from "../sidecar-client.ts";
import { show } from "../terminal.ts";

type Status = IndexStatus & { profile: string; precision?: PrecisionStatus };

async function statusOf(client: SidecarClient, profile: string): Promise<Status[]> {
  const path = profilePath(profile);
  const [counted, audited] = await Promise.all([
    client.admin<{ indices: IndexStatus[] }>("GET", `${path}/status`),
    client.admin<{ indices: PrecisionStatus[] }>("GET", `${path}/precision`),
  ]);
  return counted.indices.map((status) => ({
    profile,
    ...status,
    precision: audited.indices.find(({ index }) => index === status.index),
  }));
}

const linesOf = ({
  profile,
  index,
  ready,
  pending,
  failed,
  other,
  ...status
}: Status): string[] => [
  `${index} (profile ${profile}): ${ready} ready, ${pending} pending, ${failed} failed, ${other} with no image or not enriched`,
  ...status.commonest_errors.map(({ error, count }) => `  ${count} x ${error}`),
  ...(status.refusal ? [`  ${status.refusal}`] : []),
  ...statusLines(status.precision).map((line) => `  ${line}`),
];

async function status({ client, flags }: Call): Promise<void> {
  const profiles = await listProfiles(client);
  const all = (await Promise.all(profiles.map(({ name }) => statusOf(client, name)))).flat();
  show(flags, all, () => all.flatMap(linesOf), "No profile covers an index.");
}

export const statusCommand = (): Command =>
  sidecarCommand(
    "status",
    "show the ready, pending and failed products of every covered index, and its precision",
    status,
  );
