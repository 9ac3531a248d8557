import { Command } from "commander";
import type { Duplicates } from "../api/duplicates.ts";
import type { FollowUp } from "../jobs/follow-up.ts";
import { followChange } from "./follow-job.ts";
import {
  jobCommand,
  ownOptions,
  type Place,
  parseNumber,
  parseQuery,
  profileCommand,
} from "./job-commands.ts";
import { printJson, printLines } from "./terminal.ts";

const IDS_A_LINE = 8;

async function listGroups({ client, path, flags }: Place): Promise<void> {
  const { index: _index, ...paging } = ownOptions(flags) as Record<string, string>;
  const found = await client.admin<Duplicates>(
    "GET",
    `${path}/duplicates?${new URLSearchParams(paging)}`,
  );
  if (flags.json) return printJson(found);
  const lines = found.groups.map(({ index, products, members }) => {
    const ids = members.slice(0, IDS_A_LINE).map(({ id, slot }) => `${id} (${slot})`);
    return `${products} in ${index}: ${ids.join(", ")}${products > IDS_A_LINE ? ", ..." : ""}`;
  });
  printLines([`${found.total} groups, as of the latest \`duplicates find\``, ...lines]);
}

async function listPlaceholders({ client, path, flags }: Place): Promise<void> {
  const reply = await client.admin<{ placeholders: { name: string; min_similarity: number }[] }>(
    "GET",
    `${path}/placeholders`,
  );
  if (flags.json) return printJson(reply);
  const lines = reply.placeholders.map(
    ({ name, min_similarity: least }) => `${name}  from a similarity of ${least}`,
  );
  printLines(lines.length > 0 ? lines : ["No placeholders."]);
}

async function change({ client, path, flags }: Place, name = "", image?: object): Promise<void> {
  const where = `${path}/placeholders/${encodeURIComponent(name)}`;
  await followChange(
    client,
    await client.admin<FollowUp>(image ? "PUT" : "DELETE", where, image),
    flags.json,
  );
}

const withSimilarity = (command: Command): Command =>
  command.option(
    "--min-similarity <cosine>",
    "how alike counts as the same (default 0.99)",
    parseNumber,
  );

export function duplicateCommands(): Command[] {
  const find = jobCommand("find_duplicates", "group the products whose images are nearly the same")
    .name("find")
    .option(
      "--query <query>",
      "only these products: query_string syntax, or a query in JSON",
      parseQuery,
    );
  const list = profileCommand("list", "list the groups, largest first", listGroups)
    .option("--from <count>", "groups to skip")
    .option("--size <count>", "groups to list (default 24)");
  const add = profileCommand(
    "add <name> <id-or-url>",
    "mark a product's image, or the one at a URL",
    (place, name, which = "") =>
      change(place, name, {
        ...ownOptions(place.flags),
        [/^https?:\/\//.test(which) ? "url" : "id"]: which,
      }),
  ).option("--slot <name>", "which of the product's images, as `duplicates list` names it");

  return [
    new Command("duplicates")
      .description("find products with near-identical images")
      .addCommand(withSimilarity(find))
      .addCommand(list),
    new Command("placeholders")
      .description('mark "no photo" images, which then match nothing')
      .addCommand(profileCommand("list", "list the placeholders", listPlaceholders))
      .addCommand(withSimilarity(add))
      .addCommand(
        profileCommand("delete <name>", "make one an ordinary image again", (place, name) =>
          change(place, name),
        ),
      ),
  ];
}
