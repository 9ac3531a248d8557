/** The jobs that go through an index's stored products. */
import type { Command } from "commander";
import { LookalikeError } from "../../errors.ts";
import { type Call, placeOf, sidecarCommand, withPlaceOptions } from "../command.ts";
import { findProfile } from "../find-profile.ts";
import { rewriteCommand, runJob, withDetach } from "../job-command.ts";
import { withQuery, withWriteOptions } from "../options.ts";
import { segment } from "../paths.ts";
import { createProfile } from "../profiles/create.ts";
import type { SidecarClient } from "../sidecar-client.ts";
import { note } from "../terminal.ts";

const SAMPLED_PRODUCTS = 2_000;

async function requireField(client: SidecarClient, index: string, field: string): Promise<void> {
  const path = `/${segment(index)}/_search?filter_path=hits.hits._source`;
  // From the source, because an image field is often not indexed.
  const search = {
    size: SAMPLED_PRODUCTS,
    _source: [field],
    query: { function_score: { random_score: {} } },
  };
  type Reply = { hits?: { hits: { _source: object }[] } };
  const { hits } = await client.cluster<Reply>("POST", path, search);
  if (hits?.hits.some(({ _source }) => Object.keys(_source).length > 0)) return;
  const reason = `No product in a sample of ${index} has the field ${field}`;
  throw new LookalikeError("invalid_settings", reason);
}

async function ensureProfile({ client, flags: { index } }: Call, fields: string[]): Promise<void> {
  if (!index) throw new LookalikeError("invalid_settings", "--image-field goes with --index");
  const found = await findProfile(client, index);
  const unknown = fields.find((field) => !found?.images?.includes(field));
  if (found && unknown) {
    const reason = `Profile ${found.name} covers ${index}, and does not read images from ${unknown}. Add it to [images] with "lookalike profiles export" and "apply"`;
    throw new LookalikeError("conflict", reason);
  }
  if (found) return;
  // A profile for a mistyped index or field would stay behind, and seem to work.
  for (const field of fields) await requireField(client, index, field);
  note(`Created profile ${await createProfile(client, index, fields)}.`);
}

async function backfill(call: Call<{ imageField?: string[] }>): Promise<void> {
  if (call.flags.imageField) await ensureProfile(call, call.flags.imageField);
  await runJob(await placeOf(call), "backfill", { image_field: undefined });
}

export function backfillCommand(): Command {
  const about = "enrich the products that are already indexed, and repair any that changed";
  const command = withDetach(withPlaceOptions(sidecarCommand("backfill", about, backfill)));
  return withQuery(withWriteOptions(command))
    .option("--dry-run", "report what it would take, and write no document")
    .option("--stored-only", "rewrite tokens and tags from stored vectors, and enrich nothing new")
    .option("--image-field <name...>", "make a profile with these, if the index has none");
}

export const refreshCommand = (): Command =>
  rewriteCommand("refresh", "pick up images that were replaced behind the same URL");

export const removeCommand = (): Command =>
  rewriteCommand("remove", "strip what Lookalike added from the products");
