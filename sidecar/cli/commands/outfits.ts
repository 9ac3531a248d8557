import type { Command } from "commander";
import type { OutfitPrototypes } from "../../api/outfits.ts";
import { problemText } from "../../catalogue/entries.ts";
import { type ListedOutfit, readOutfits } from "../../catalogue/outfits.ts";
import type { OutfitJudgement } from "../../recommending/outfits/judgement.ts";
import { type Call, commandGroup, type Place, profileCommand, sidecarCommand } from "../command.ts";
import { EXIT, exitWith } from "../exit-codes.ts";
import { jobCommand } from "../job-command.ts";
import { parseNumber, parseQuery, withModelOption, withRewriteOptions } from "../options.ts";
import { queryString, segment } from "../paths.ts";
import { note, show } from "../terminal.ts";
import { trainedModelCommands, withActivation } from "./trained-models.ts";

const PROBLEMS_SHOWN = 10;

function linesOf({
  score,
  pairs,
  prototype,
  clash,
  discordant,
  swaps,
  style,
}: OutfitJudgement): string[] {
  const [weakest] = pairs;
  const better = discordant?.better.length ? `; better: ${discordant.better.join(", ")}` : "";
  return [
    `score ${score.toFixed(3)}`,
    style && `style: ${style.name} (${style.confidence.toFixed(2)})`,
    weakest && `weakest pair: ${weakest.ids.join(" and ")} (${weakest.score.toFixed(3)})`,
    `nearest prototype: ${prototype.words}`,
    clash && `clash: ${clash.words}`,
    discordant
      ? `discordant: the ${discordant.attribute} of ${discordant.id} (${discordant.value ?? "unknown"})${better}`
      : "No change of one attribute helps.",
    ...swaps.map((swap) => `  swap for ${swap.id}: ${swap.score.toFixed(3)}`),
  ].filter((line) => typeof line === "string");
}

async function judge(
  { client, flags }: Call<{ filter?: unknown; size?: number }>,
  ...ids: string[]
) {
  const path = `/${segment(flags.index)}/_lookalike/outfit`;
  const body = { ids, filter: flags.filter, size: flags.size };
  show(flags, await client.cluster<OutfitJudgement>("POST", path, body), linesOf);
}

export const outfitCommand = (): Command =>
  sidecarCommand("outfit <id...>", "score two or more products, explain and suggest swaps", judge)
    .requiredOption("--index <name>", "the index or alias that holds them")
    .option("--filter <query>", "what a swap must match: query_string syntax, or JSON", parseQuery)
    .option("--size <count>", "how many swaps (default 5)", parseNumber);

async function outfitsIn(file: string, encoding: string | undefined): Promise<ListedOutfit[]> {
  const { outfits, problems } = await readOutfits(file, encoding);
  for (const problem of problems.slice(0, PROBLEMS_SHOWN)) note(problemText(problem));
  const leftOut = problems.length > 0 ? `, and left out ${problems.length} lines` : "";
  note(`Read ${outfits.length} outfits${leftOut}.`);
  if (leftOut) exitWith(EXIT.needsAttention);
  return outfits;
}

async function showPrototypes({ client, path, flags }: Place, id?: string): Promise<void> {
  const route = `${path}/outfits/prototypes${queryString({ id })}`;
  show(flags, await client.admin<OutfitPrototypes>("GET", route), ({ prototypes }) =>
    prototypes.map(
      ({ kind, share, words }) =>
        `${kind.padEnd(12)}  ${(100 * share).toFixed(1).padStart(4)}%  ${words}`,
    ),
  );
}

export function outfitsCommand(): Command {
  const train = jobCommand<{ encoding?: string }>(
    "train [file]",
    "train_outfits",
    "learn from a .jsonl or .csv of outfits (default: those that were last given)",
    async ({ flags }, file) => ({
      encoding: undefined,
      outfits: file === undefined ? undefined : await outfitsIn(file, flags.encoding),
    }),
  ).option("--encoding <name>", "of the file (default: utf-8)");
  return commandGroup("outfits", [
    withModelOption(withRewriteOptions(withActivation(train))),
    profileCommand("prototypes [model]", "print what a model has learnt", showPrototypes),
    ...trainedModelCommands("outfits"),
  ]).description("train and manage the model behind goes_with, same_style and outfit");
}
