import type { Command } from "commander";
import type { BrandList } from "../../api/brands.ts";
import type { SimilarBrands } from "../../recommending/brands/similar.ts";
import { type Call, commandGroup, type Place, profileCommand, sidecarCommand } from "../command.ts";
import { jobCommand } from "../job-command.ts";
import { parseNumber, parseSize, withPaging, withQuery } from "../options.ts";
import { queryString, segment } from "../paths.ts";
import { moreThan, show, table } from "../terminal.ts";
import { trainedModelCommands, withActivation } from "./trained-models.ts";

type Listing = { search?: string; from?: number; size?: number };

async function showSimilar({ client, flags }: Call<Listing>, name?: string): Promise<void> {
  const path = `/${segment(flags.index)}/_lookalike/brands/${segment(name)}`;
  const reply = await client.cluster<SimilarBrands>(
    "GET",
    path + queryString({ size: flags.size }),
  );
  const rows = reply.similar.map(({ brand, score, terms }) => [
    score.toFixed(3),
    brand,
    terms.join(", "),
  ]);
  show(flags, reply, () => table(rows), `No brand shares a term with ${reply.brand}.`);
}

async function list({ client, path, flags }: Place<Listing>): Promise<void> {
  const query = queryString({ q: flags.search, from: flags.from, size: flags.size });
  show(
    flags,
    await client.admin<BrandList>("GET", `${path}/brands${query}`),
    ({ brands, total }) => [
      ...table(brands.map(({ brand, products }) => [products, brand])),
      ...moreThan(brands, total),
    ],
  );
}

export function brandsCommand(): Command {
  const train = jobCommand(
    "train",
    "train_brands",
    "learn which brands are alike, from their text",
  );
  const commands = [
    sidecarCommand("similar <brand>", "print the brands most like one, and why", showSimilar)
      .requiredOption("--index <name>", "the index or alias")
      .option("--size <count>", "how many (default 14)", parseSize),
    withActivation(withQuery(train)).option(
      "--min-products <count>",
      "that a brand needs (default 10)",
      parseNumber,
    ),
    withPaging(profileCommand("list", "print the model's brands, largest first", list)).option(
      "--search <text>",
      "a part of the name",
    ),
    ...trainedModelCommands("brands"),
  ];
  return commandGroup("brands", commands, "similar");
}
