import { Command, InvalidArgumentError, Option } from "commander";
import { LookalikeError } from "../errors.ts";
import { readSettings } from "../settings.ts";
import { createAdminClient } from "./admin-client.ts";
import { followToTheEnd } from "./follow-job.ts";
import { createProfile, findProfile } from "./importing/profile.ts";
import { type SidecarClient, urlOption } from "./sidecar-client.ts";
import { printJson, printLines } from "./terminal.ts";

const SAMPLED_PRODUCTS = 2_000;

export interface Flags {
  profile?: string;
  index?: string;
  imageField?: string[];
  url?: string;
  json?: boolean;
  detach?: boolean;
}

export function parseQuery(text: string): unknown {
  if (!text.trimStart().startsWith("{")) return { query_string: { query: text } };
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError("It starts with { but is not valid JSON.");
  }
}

function parseRate(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Expected a number above 0.");
}

/** The sidecar says which numbers it takes. */
export function parseNumber(text: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Expected a number.");
}

async function requireField(client: SidecarClient, index: string, field: string): Promise<void> {
  const path = `/${encodeURIComponent(index)}/_search?filter_path=hits.hits._source`;
  // From the source, because an image field is often not indexed.
  const search = {
    size: SAMPLED_PRODUCTS,
    _source: [field],
    query: { function_score: { random_score: {} } },
  };
  const { hits } = await client.cluster<{ hits?: { hits: { _source: object }[] } }>(
    "POST",
    path,
    search,
  );
  if (hits?.hits.some(({ _source }) => Object.keys(_source).length > 0)) return;
  throw new LookalikeError(
    "invalid_settings",
    `No product in a sample of ${index} has the field ${field}`,
  );
}

async function profileFor(
  client: SidecarClient,
  { profile, index, imageField }: Flags,
): Promise<string> {
  if (profile) return profile;
  if (!index) throw new LookalikeError("invalid_settings", "Give --index or --profile");
  const found = await findProfile(client, index);
  const unknown = imageField?.find((field) => !found?.images?.includes(field));
  if (found && unknown) {
    const reason = `Profile ${found.name} covers ${index}, and does not read images from ${unknown}. Add it to [images] with PUT /_lookalike/profiles/${found.name}. Or start again, losing its trained models and color corrections: lookalike profiles --delete ${found.name}`;
    throw new LookalikeError("conflict", reason);
  }
  if (found) return found.name;
  if (!imageField) {
    const reason = `No profile covers ${index}. Make one with: lookalike backfill --index ${index} --image-field FIELD`;
    throw new LookalikeError("no_profile", reason);
  }
  // A profile for a mistyped index or field would stay behind, and seem to work.
  for (const field of imageField) await requireField(client, index, field);
  const { name } = await createProfile(client, index, imageField);
  console.error(`Created profile ${name}.`);
  return name;
}

/** A running sidecar, and the profile that a command's flags name. */
export interface Place {
  client: SidecarClient;
  profile: string;
  /** The profile's own path. */
  path: string;
  flags: Flags;
}

export async function placeOf(flags: Flags): Promise<Place> {
  const client = await createAdminClient(readSettings(process.env), flags.url);
  const profile = await profileFor(client, flags);
  return { client, profile, path: `/_lookalike/profiles/${encodeURIComponent(profile)}`, flags };
}

/** A command on one profile. `usage` is its name and its arguments. */
export function profileCommand(
  usage: string,
  description: string,
  act: (place: Place, ...args: string[]) => Promise<void>,
): Command {
  const [name, ...args] = usage.split(" ");
  const command = new Command(name)
    .description(description)
    .option("--index <name>", "one index or alias")
    .option("--profile <name>", "every index of a profile")
    .option("--json", "print JSON")
    .addOption(urlOption());
  for (const argument of args) command.argument(argument);
  return command.action(async () => act(await placeOf(command.opts<Flags>()), ...command.args));
}

/** A command's own options, as the API names them. */
export function ownOptions(flags: Flags): Record<string, unknown> {
  const { url, json, detach, profile, imageField, ...options } = flags;
  const snakeCased = Object.entries(options).map(([key, value]) => [
    key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
    value,
  ]);
  return Object.fromEntries(snakeCased);
}

/** The command's own options become the job's. `adjust` may add to them or replace them. */
export function jobCommand(
  type: string,
  description: string,
  adjust?: (place: Place, ...args: string[]) => object | Promise<object>,
): Command {
  return profileCommand(type, description, async (place, ...args) => {
    const { client, profile, flags } = place;
    const job = { type, profile, ...ownOptions(flags), ...(await adjust?.(place, ...args)) };
    const { id } = await client.admin<{ id: string }>("POST", "/_lookalike/jobs", job);
    if (flags.detach) return flags.json ? printJson({ id }) : printLines([id]);
    console.error(`The job goes on after Ctrl-C. To stop it: lookalike jobs ${id} --cancel`);
    await followToTheEnd(client, id, flags.json);
  }).option("--detach", "print the job's id, and do not wait for it");
}

export const withWriteOptions = (command: Command): Command =>
  command
    .option("--max-per-second <count>", "the most products to take in a second", parseRate)
    .addOption(
      new Option(
        "--versioning <kind>",
        "the version_type that your application writes with",
      ).choices(["internal", "external", "external_gte"]),
    );

export const withRewriteOptions = (command: Command): Command =>
  withWriteOptions(command).option("--no-rewrite", "leave the stored products as they are");

export const withModelOption = (command: Command): Command =>
  command.option("--model <name>", "work on the embedding model on standby");

export const rewriteCommand = (type: string, description: string): Command =>
  withWriteOptions(jobCommand(type, description)).option(
    "--query <query>",
    "only these products: query_string syntax, or a query in JSON",
    parseQuery,
  );

export function jobCommands(): Command[] {
  return [
    rewriteCommand(
      "backfill",
      "enrich the products that are already indexed, and repair any that changed",
    )
      .option("--dry-run", "report what it would take, and write no document")
      .option(
        "--stored-only",
        "rewrite tokens and tags from stored vectors, and enrich nothing new",
      )
      .option(
        "--image-field <name...>",
        "make a profile with these image fields, if the index has none",
      )
      .addHelpText(
        "after",
        "\nExample:\n  lookalike backfill --index products --image-field image_url --dry-run",
      ),
    rewriteCommand("refresh", "pick up images that were replaced behind the same URL"),
    rewriteCommand("remove", "strip what Lookalike added from the products"),
  ];
}
