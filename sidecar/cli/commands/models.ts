import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import type {
  ModelList,
  ModelSwitched,
  ModelView,
  ProfileModel,
  ProfileModels,
} from "../../api/models.ts";
import { presets } from "../../embedding/sources/presets.ts";
import {
  type Call,
  commandGroup,
  type Place,
  placeOf,
  profileCommand,
  sidecarCommand,
  withPlaceOptions,
} from "../command.ts";
import { followChange } from "../follow-job.ts";
import { jobCommand } from "../job-command.ts";
import { withRewriteOptions } from "../options.ts";
import { comparisonLines } from "../precision-lines.ts";
import { note, show } from "../terminal.ts";

function modelLines(model: ModelView, label: string): string[] {
  const { name, id, dims, text, state, runtime, device, precision, error } = model;
  const running = `${runtime} on ${device} in ${precision}, ${model.images_per_second} images a second`;
  return [
    `${name} (${id}): ${label}`,
    `  ${dims} dimensions, ${text ? "photos and text" : "photos"}; ${state === "ready" ? running : state}${error ? `: ${error}` : ""}`,
  ];
}

async function listAll({ client, flags }: Call): Promise<void> {
  const list = await client.admin<ModelList>("GET", "/_lookalike/models");
  const lines = list.models.flatMap((model) => {
    const uses = model.profiles.map(({ name, role }) => `${role} in ${name}`);
    return modelLines(model, [...(model.default ? ["the default"] : []), ...uses].join(", "));
  });
  const offered = list.presets.map(({ name, model }) => `${name} (${model})`);
  show(flags, list, () => [...lines, `Presets: ${offered.join(", ")}`]);
}

function roleLines(model: ProfileModel | null, role: string): string[] {
  if (!model) return [];
  const { products, lacking } = model.coverage;
  return [
    ...modelLines(model, role),
    `  ${products} products${lacking > 0 ? `, and ${lacking} that lack a vector` : ""}`,
    ...model.tied_to_other.map(
      ({ kind, name, advice }) => `  without the ${kind.replace("_", " ")} [${name}]: ${advice}`,
    ),
  ];
}

async function listOwn({ client, path, flags }: Place): Promise<void> {
  const models = await client.admin<ProfileModels>("GET", `${path}/models`);
  show(flags, models, ({ active, standby, comparison, job }) => [
    ...(active ? roleLines(active, "active") : ["The profile brings its own vectors."]),
    ...roleLines(standby, "on standby"),
    ...comparisonLines(comparison),
    ...(job ? [`A job is under way: lookalike jobs ${job}`] : []),
  ]);
}

async function swap(place: Place, step: string, body?: object): Promise<void> {
  const done = await place.client.admin<ModelSwitched>(
    "POST",
    `${place.path}/models/${step}`,
    body,
  );
  note(`Searches now use ${done.active}.`);
  await followChange(place, done);
}

/** The sidecar may run in another folder. */
const located = (model: string): string =>
  !presets.has(model) && existsSync(model) ? resolve(model) : model;

export function modelsCommand(): Command {
  const list = sidecarCommand("list", "list the models in use, or one profile's", async (call) =>
    call.flags.index || call.flags.profile ? listOwn(await placeOf(call)) : listAll(call),
  );
  // A model serves every index of its profile, so `--index` only names the profile.
  const change = jobCommand(
    "change <model>",
    "change_model",
    "write the vectors of a hub id, preset, folder or ONNX file, while searches use the old ones",
    (_, model = "") => ({ index: undefined, model: located(model) }),
  )
    .option("--activate", "also switch to it")
    .option("--dry-run", "report what it would take, and change nothing");
  const retire = jobCommand(
    "retire",
    "retire_model",
    "stop writing the model on standby, and strip its vectors",
    () => ({ index: undefined }),
  ).option("--force", "even if some products have no other vector");
  const commands = [
    withPlaceOptions(list),
    withRewriteOptions(change),
    profileCommand<{ force?: boolean }>("switch", "search with the model on standby", (place) =>
      swap(place, "switch", { force: place.flags.force }),
    ).option("--force", "even if some products lack its vectors"),
    profileCommand("rollback", "undo the switch, at once", (place) => swap(place, "rollback")),
    withRewriteOptions(retire),
  ];
  return commandGroup("models", commands, "list");
}
