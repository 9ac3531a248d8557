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

function parseQuery(text: string): unknown {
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

export async function profileFor(
  client: SidecarClient,
  { profile, index, imageField }: Flags,
): Promise<string> {
  if (profile) return profile;
  if (!index) throw new LookalikeError("invalid_settings", "Give --index or --profile");
  const found = await findProfile(client, index);
  const unknown = imageField?.find((field) => !found?.images?.includes(field));
  if (found && unknown) {
    const reason = `Profile ${found.name} covers ${index}, and does not read images from ${unknown}. To start again: lookalike profiles --delete ${found.name}`;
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

/** The command's own options become the job's, in snake case. */
export function jobCommand(type: string, description: string): Command {
  return new Command(type)
    .description(description)
    .option("--index <name>", "one index or alias")
    .option("--profile <name>", "every index of a profile")
    .option("--detach", "print the job's id, and do not wait for it")
    .option("--json", "print the job as JSON")
    .addOption(urlOption())
    .action(async (flags: Flags) => {
      const { url, json, detach, profile: _profile, imageField: _imageField, ...options } = flags;
      const client = await createAdminClient(readSettings(process.env), url);
      const snakeCased = Object.entries(options).map(([key, value]) => [
        key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
        value,
      ]);
      const job = {
        type,
        profile: await profileFor(client, flags),
        ...Object.fromEntries(snakeCased),
      };
      const { id } = await client.admin<{ id: string }>("POST", "/_lookalike/jobs", job);
      if (detach) return json ? printJson({ id }) : printLines([id]);
      console.error(`The job goes on after Ctrl-C. To stop it: lookalike jobs ${id} --cancel`);
      await followToTheEnd(client, id, json);
    });
}

export const rewriteCommand = (type: string, description: string): Command =>
  jobCommand(type, description)
    .option(
      "--query <query>",
      "only these products: query_string syntax, or a query in JSON",
      parseQuery,
    )
    .option("--max-per-second <count>", "the most products to take in a second", parseRate)
    .addOption(
      new Option(
        "--versioning <kind>",
        "the version_type that your application writes with",
      ).choices(["internal", "external", "external_gte"]),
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
    jobCommand("audit", "measure precision@100, and let searches probe where it holds"),
  ];
}
