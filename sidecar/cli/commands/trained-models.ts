/** The subcommands that `outfits` and `brands` share. */
import type { Command } from "commander";
import type { BrandModels, ModelActivation, OutfitModels } from "../../api/trained-models.ts";
import type { ModelKind } from "../../store/trained-models.ts";
import { ownOptions, type Place, profileCommand } from "../command.ts";
import { followChange } from "../follow-job.ts";
import { parseNumber, withRewriteOptions } from "../options.ts";
import { queryString, segment } from "../paths.ts";
import { show } from "../terminal.ts";
import { trainingLines } from "../training-lines.ts";

export function trainedModelCommands(kind: ModelKind): Command[] {
  async function list({ client, path, flags }: Place): Promise<void> {
    const reply = await client.admin<OutfitModels | BrandModels>("GET", `${path}/${kind}/models`);
    const lines = reply.models.flatMap(({ id, created_at: date, state, report }) => [
      `${id}  ${date.slice(0, 10)}  ${state}`,
      ...Object.entries(report)
        .flatMap(([key, value]) => trainingLines(`train_${kind}`, key, value) ?? [])
        .map((line) => `  ${line}`),
    ]);
    show(flags, reply, () => lines, `None yet. Run: lookalike ${kind} train`);
  }

  async function activate(place: Place, route: string): Promise<void> {
    const query = queryString({ ...ownOptions(place.flags), index: undefined });
    const path = `${place.path}/${kind}/${route}${query}`;
    await followChange(place, await place.client.admin<ModelActivation>("POST", path));
  }

  async function remove(place: Place, id?: string): Promise<void> {
    const path = `${place.path}/${kind}/models/${segment(id)}`;
    await followChange(place, await place.client.admin("DELETE", path));
  }

  const activations = [
    profileCommand("use <model>", "put a trained model to use", (place, id) =>
      activate(place, `models/${segment(id)}/activate`),
    ),
    profileCommand("rollback", "go back to the model that was active before", (place) =>
      activate(place, "rollback"),
    ),
  ];
  return [
    profileCommand("models", "list the trained models, with their evaluations", list),
    // Only a model of outfits has vectors in the products.
    ...(kind === "outfits" ? activations.map(withRewriteOptions) : activations),
    profileCommand("delete <model>", "delete a model that is not active", remove),
  ];
}

export const withActivation = (train: Command): Command =>
  train
    .option("--activate", "put it to use (default: only if no model is active)")
    .option("--no-activate", "only train and evaluate it")
    .option("--seed <number>", "to repeat a training", parseNumber);
