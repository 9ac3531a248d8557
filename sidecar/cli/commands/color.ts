import { type Command, InvalidArgumentError, Option } from "commander";
import type { ColorReport, ColorStatus } from "../../api/color-models.ts";
import type { ColorSample } from "../../api/color-sample.ts";
import { tidyName } from "../../color/names.ts";
import type { Retagging } from "../../tagging/tagging.ts";
import { commandGroup, ownOptions, type Place, profileCommand } from "../command.ts";
import { followChange } from "../follow-job.ts";
import { jobCommand, rewriteCommand } from "../job-command.ts";
import { parseNumber, parseSize, withModelOption } from "../options.ts";
import { queryString, segment } from "../paths.ts";
import type { Method } from "../sidecar-client.ts";
import { show, table } from "../terminal.ts";

type Correction = { index: string; id: string; color: string | null };

/** `bleu=marine,ciel` folds two more words into a name. */
function collectName(text: string, names: Record<string, string[]> = {}): Record<string, string[]> {
  const [name = "", words] = text.split("=");
  if (name.includes(",")) throw new InvalidArgumentError("Put spaces between names, not commas.");
  const earlier = Object.hasOwn(names, name) ? (names[name] ?? []) : [];
  return { ...names, [name]: [...earlier, ...(words?.split(",") ?? [])] };
}

/** Makes a change under the profile's path, and waits for any re-tagging. */
async function change(place: Place, method: Method, rest: string, body?: object): Promise<void> {
  const reply = await place.client.admin<Retagging>(method, place.path + rest, body);
  await followChange(place, { ...reply, job: reply.retag_job });
}

const modelLine = ({
  id,
  created_at,
  names,
  precision,
  coverage,
}: ColorStatus["trained"][number]) =>
  `${id}  ${created_at.slice(0, 10)}  ${names.length} names, precision ${precision?.toFixed(3) ?? "unknown"} at coverage ${coverage.toFixed(3)}`;

function reportLines(report: ColorReport): string[] {
  const { rows, columns, counts } = report.confusion;
  const heading = ["is \\ tagged", ...columns.map((name) => name ?? "none")];
  const matrix = rows.map((name, at) => [name, ...(counts[at] ?? [])]);
  return [modelLine(report), ...table([heading, ...matrix])];
}

async function showModels({ client, path, flags }: Place, id?: string): Promise<void> {
  if (id) {
    const report = await client.admin<ColorReport>("GET", `${path}/color/models/${segment(id)}`);
    return show(flags, report, reportLines);
  }
  show(flags, await client.admin<ColorStatus>("GET", `${path}/color`), (status) => [
    `model ${status.model}, threshold ${status.threshold}: ${status.names.join(", ")}`,
    ...status.trained.map((model) => `  ${modelLine(model)}`),
  ]);
}

async function setThreshold(place: Place, value = ""): Promise<void> {
  // Text that is no number goes on as it is, for the sidecar to say what it expects.
  const threshold = value.trim() === "" || Number.isNaN(Number(value)) ? value : Number(value);
  await change(place, "PUT", "", {
    ...(await place.client.admin<object>("GET", place.path)),
    color_threshold: value === "default" ? undefined : threshold,
  });
}

async function sample({ client, path, flags }: Place): Promise<void> {
  const query = queryString({ ...ownOptions(flags), index: undefined });
  show(flags, await client.admin<ColorSample>("GET", `${path}/color/sample${query}`), (reply) =>
    table(
      reply.products.map((each) => [each.confidence.toFixed(2), each.name, each.index, each.id]),
    ),
  );
}

async function listCorrections({ client, path, flags }: Place): Promise<void> {
  const reply = await client.admin<{ corrections: Correction[] }>(
    "GET",
    `${path}/color/corrections`,
  );
  const rows = reply.corrections.map(({ index, id, color }) => [index, id, color ?? "none"]);
  show(flags, reply, () => table(rows));
}

const correction = ({ flags: { index } }: Place, id?: string): string =>
  `/color/corrections${queryString({ id, index })}`;

export function colorCommand(): Command {
  const sources = new Option(
    "--sources <source...>",
    "where labels come from, besides corrections",
  );
  return commandGroup("color", [
    profileCommand("show [model]", "print the models and the threshold, or one's test", showModels),
    profileCommand(
      "threshold <value>",
      "set the least confidence for a tag, or `default`, and re-tag",
      setThreshold,
    ),
    withModelOption(jobCommand("train", "train_color", "learn the shop's own color names"))
      .addOption(sources.choices(["field", "titles", "corrections"]))
      .option("--names <name...>", "to learn, each as NAME or NAME=WORD,WORD", collectName)
      .option("--precision <share>", "what the threshold should give (default 0.9)", parseNumber)
      .option("--activate", "tag with the new model, and re-tag the stored products"),
    profileCommand(
      "use <model>",
      "tag with a trained model, or `default`, and re-tag",
      (place, id) => change(place, "POST", `/color/models/${segment(id)}/activate`),
    ),
    profileCommand("delete <model>", "delete a trained model that is not active", (place, id) =>
      change(place, "DELETE", `/color/models/${segment(id)}`),
    ),
    rewriteCommand("retag", "work the tags out again, fetching no image"),
    profileCommand("sample", "list the guesses for random products, least certain first", sample)
      .option("--size <count>", "from 200 to 5000 (default 1000)", parseSize)
      .option("--seed <number>", "picks the sample", parseNumber),
    profileCommand(
      "correct <id> <color>",
      "set one product's tag for good; `none` leaves it without",
      (place, id, color = "") =>
        change(place, "PUT", correction(place, id), {
          color: tidyName(color) === "none" ? null : color,
        }),
    ),
    profileCommand("uncorrect <id>", "leave a product's tag to the model again", (place, id) =>
      change(place, "DELETE", correction(place, id)),
    ),
    profileCommand("corrections", "list the corrected tags, newest first", listCorrections),
  ]);
}
