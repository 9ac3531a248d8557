import { Command, InvalidArgumentError, Option } from "commander";
import type { ColorStatus } from "../api/color-models.ts";
import { tidyName } from "../color/names.ts";
import { readSettings } from "../settings.ts";
import type { Retagging } from "../tagging/tagging.ts";
import { createAdminClient } from "./admin-client.ts";
import { followToTheEnd } from "./follow-job.ts";
import { type Flags, jobCommand, profileFor, rewriteCommand } from "./job-commands.ts";
import { type SidecarClient, urlOption } from "./sidecar-client.ts";
import { printJson, printLines } from "./terminal.ts";

interface Place {
  client: SidecarClient;
  /** The profile's own path. */
  path: string;
  flags: Flags;
}

function parseFraction(text: string): number {
  if (text.trim() && Number(text) >= 0 && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError("Expected a number from 0 to 1.");
}

/** `bleu=marine,ciel` folds two more words into a name. */
function collectName(text: string, names: Record<string, string[]> = {}): Record<string, string[]> {
  const [name = "", words] = text.split("=");
  if (name.includes(",")) throw new InvalidArgumentError("Put spaces between names, not commas.");
  return {
    ...names,
    [name]: [
      ...(Object.hasOwn(names, name) ? (names[name] ?? []) : []),
      ...(words?.split(",") ?? []),
    ],
  };
}

function subcommand(
  usage: string,
  description: string,
  act: (place: Place, ...args: string[]) => Promise<void>,
): Command {
  const [name, ...args] = usage.split(" ");
  const command = new Command(name)
    .description(description)
    .option("--index <name>", "an index or alias of the profile")
    .option("--profile <name>", "the profile")
    .option("--json", "print JSON")
    .addOption(urlOption());
  for (const argument of args) command.argument(argument);
  return command.action(async () => {
    const flags = command.opts<Flags>();
    const client = await createAdminClient(readSettings(process.env), flags.url);
    const path = `/_lookalike/profiles/${encodeURIComponent(await profileFor(client, flags))}`;
    await act({ client, path, flags }, ...command.args);
  });
}

async function finish({ client, flags }: Place, reply: Retagging): Promise<void> {
  for (const warning of reply.warnings) console.error(`Warning: ${warning}`);
  if (reply.retag_job) await followToTheEnd(client, reply.retag_job, flags.json);
  else if (flags.json) printJson(reply);
  else printLines(["Done."]);
}

async function show({ client, path, flags }: Place): Promise<void> {
  const status = await client.admin<ColorStatus>("GET", `${path}/color`);
  if (flags.json) return printJson(status);
  printLines([
    `model ${status.model}, threshold ${status.threshold}: ${status.names.join(", ")}`,
    ...status.trained.map(
      ({ id, created_at: date, names, precision, coverage }) =>
        `  ${id}  ${date.slice(0, 10)}  ${names.length} names, precision ${precision?.toFixed(3) ?? "unknown"} at coverage ${coverage.toFixed(3)}`,
    ),
  ]);
}

async function setThreshold(place: Place, value = ""): Promise<void> {
  const { client, path } = place;
  // Text that is no number goes on as it is, for the sidecar to say what it expects.
  const threshold = value.trim() === "" || Number.isNaN(Number(value)) ? value : Number(value);
  const profile = {
    ...(await client.admin<object>("GET", path)),
    color_threshold: value === "default" ? undefined : threshold,
  };
  await finish(place, await client.admin("PUT", path, profile));
}

function correctionPath({ path, flags: { index } }: Place, id: string): string {
  return `${path}/color/corrections/${encodeURIComponent(id)}${index ? `?${new URLSearchParams({ index })}` : ""}`;
}

export function colorCommand(): Command {
  const train = jobCommand("train_color", "learn the shop's own color names")
    .name("train")
    .addOption(
      new Option("--sources <source...>", "where labels come from, besides corrections").choices([
        "field",
        "titles",
        "corrections",
      ]),
    )
    .option("--names <name...>", "the names to learn, each as NAME or NAME=WORD,WORD", collectName)
    .option("--precision <share>", "what the threshold should give (default 0.9)", parseFraction)
    .option("--activate", "tag with the new model, and re-tag the stored products")
    .addHelpText(
      "after",
      "\nExample:\n  lookalike color train --index produits --names noir blanc rouge bleu=marine,ciel --activate",
    );

  return new Command("color")
    .description("see, train and correct color tags")
    .addCommand(
      subcommand("show", "print the model and threshold in use, and the trained models", show),
    )
    .addCommand(
      subcommand(
        "threshold <value>",
        "set the least confidence for a tag, or `default`, and re-tag",
        setThreshold,
      ),
    )
    .addCommand(train)
    .addCommand(
      subcommand(
        "use <model>",
        "tag with a trained model, or `default`, and re-tag",
        async (place, id = "") =>
          finish(
            place,
            await place.client.admin(
              "POST",
              `${place.path}/color/models/${encodeURIComponent(id)}/activate`,
            ),
          ),
      ),
    )
    .addCommand(rewriteCommand("retag", "work the tags out again, fetching no image"))
    .addCommand(
      subcommand(
        "correct <id> <color>",
        "set one product's tag for good; `none` leaves it without",
        async (place, id = "", color = "") =>
          finish(
            place,
            await place.client.admin("PUT", correctionPath(place, id), {
              color: tidyName(color) === "none" ? null : color,
            }),
          ),
      ),
    )
    .addCommand(
      subcommand(
        "uncorrect <id>",
        "leave a product's tag to the model again",
        async (place, id = "") =>
          finish(place, await place.client.admin("DELETE", correctionPath(place, id))),
      ),
    );
}
