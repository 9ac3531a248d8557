/** The two shapes of a command: on a running sidecar, and on one of its profiles. */
import { Command } from "commander";
import { LookalikeError } from "../errors.ts";
import { readSettings } from "../settings.ts";
import { createAdminClient } from "./admin-client.ts";
import { findProfile } from "./find-profile.ts";
import { parseUrl } from "./options.ts";
import { profilePath } from "./paths.ts";
import type { SidecarClient } from "./sidecar-client.ts";

export interface Flags {
  profile?: string;
  index?: string;
  url?: string;
  json?: boolean;
  detach?: boolean;
}

/** One run of a command. `Own` is the command's own flags. */
export interface Call<Own = object> {
  client: SidecarClient;
  flags: Flags & Own;
}

/** With the profile that the flags name. */
export interface Place<Own = object> extends Call<Own> {
  profile: string;
  /** The profile's own path. */
  path: string;
}

export type Action<Context, Result = void> = (context: Context, ...args: string[]) => Result;

/** `usage` is the command's name and its arguments. */
export function sidecarCommand<Own extends object = object>(
  usage: string,
  description: string,
  act: Action<Call<Own>, Promise<void>>,
): Command {
  const [name, ...args] = usage.split(" ");
  const command = new Command(name)
    .description(description)
    .option("--url <url>", "the sidecar (default: LOOKALIKE_HOST and LOOKALIKE_PORT)", parseUrl);
  for (const argument of args) command.argument(argument);
  return command.action(async () => {
    const flags = command.optsWithGlobals() as Flags & Own;
    const client = await createAdminClient(readSettings(process.env), flags.url);
    await act({ client, flags }, ...command.args);
  });
}

async function profileFor({ client, flags: { profile, index } }: Call): Promise<string> {
  if (profile) return profile;
  if (!index) throw new LookalikeError("invalid_settings", "Give --index or --profile");
  const found = await findProfile(client, index);
  if (found) return found.name;
  const reason = `No profile covers ${index}. Make one with: lookalike backfill --index ${index} --image-field FIELD`;
  throw new LookalikeError("no_profile", reason);
}

export async function placeOf<Own extends object>(call: Call<Own>): Promise<Place<Own>> {
  const profile = await profileFor(call);
  return { ...call, profile, path: profilePath(profile) };
}

export const withPlaceOptions = (command: Command): Command =>
  command
    .option("--index <name>", "one index or alias")
    .option("--profile <name>", "every index of a profile");

export const profileCommand = <Own extends object = object>(
  usage: string,
  description: string,
  act: Action<Place<Own>, Promise<void>>,
): Command =>
  withPlaceOptions(
    sidecarCommand<Own>(usage, description, async (call, ...args) =>
      act(await placeOf(call), ...args),
    ),
  );

/** `byDefault` runs when no subcommand is named. */
export function commandGroup(name: string, commands: Command[], byDefault?: string): Command {
  const group = new Command(name);
  for (const command of commands)
    group.addCommand(command, { isDefault: command.name() === byDefault });
  return group;
}

/** A command's own options and --index, as the API names them. */
export function ownOptions(flags: Flags): Record<string, unknown> {
  const { url, json, detach, profile, ...options } = flags;
  const snakeCased = Object.entries(options).map(([key, value]) => [
    key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
    value,
  ]);
  return Object.fromEntries(snakeCased);
}
