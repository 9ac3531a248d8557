import type { Command } from "commander";
import type { Duplicates } from "../../api/duplicates.ts";
import type { PlaceholderList } from "../../api/placeholders.ts";
import { commandGroup, ownOptions, type Place, profileCommand } from "../command.ts";
import { followChange } from "../follow-job.ts";
import { jobCommand } from "../job-command.ts";
import { parseNumber, withPaging, withQuery } from "../options.ts";
import { queryString, segment } from "../paths.ts";
import { show } from "../terminal.ts";

const IDS_A_LINE = 8;

function groupLine({ index, products, members }: Duplicates["groups"][number]): string {
  const ids = members.slice(0, IDS_A_LINE).map(({ id, slot }) => `${id} (${slot})`);
  return `${products} in ${index}: ${ids.join(", ")}${products > IDS_A_LINE ? ", ..." : ""}`;
}

async function listGroups({ client, path, flags }: Place): Promise<void> {
  const query = queryString({ ...ownOptions(flags), index: undefined });
  show(flags, await client.admin<Duplicates>("GET", `${path}/duplicates${query}`), (found) => [
    `${found.total} groups, as of the latest \`duplicates find\``,
    ...found.groups.map(groupLine),
  ]);
}

async function listPlaceholders({ client, path, flags }: Place): Promise<void> {
  const reply = await client.admin<PlaceholderList>("GET", `${path}/placeholders`);
  const lines = reply.placeholders.map(
    ({ name, min_similarity: least, in_use: inUse }) =>
      `${name}  ${inUse ? `from a similarity of ${least}` : "not in use with this model: add it again"}`,
  );
  show(flags, reply, () => lines, "No placeholders.");
}

async function change(place: Place, name?: string, image?: object): Promise<void> {
  const path = `${place.path}/placeholders/${segment(name)}`;
  await followChange(place, await place.client.admin(image ? "PUT" : "DELETE", path, image));
}

const add = (place: Place, name?: string, which = ""): Promise<void> =>
  change(place, name, {
    ...ownOptions(place.flags),
    [/^https?:\/\//.test(which) ? "url" : "id"]: which,
  });

const withSimilarity = (command: Command): Command =>
  command.option(
    "--min-similarity <cosine>",
    "how alike counts as the same (default 0.99)",
    parseNumber,
  );

export const duplicatesCommand = (): Command =>
  commandGroup(
    "duplicates",
    [
      withSimilarity(
        withQuery(jobCommand("find", "find_duplicates", "group products with nearly one image")),
      ),
      withPaging(profileCommand("list", "list the groups, largest first", listGroups)),
    ],
    "list",
  );

export const placeholdersCommand = (): Command =>
  commandGroup(
    "placeholders",
    [
      profileCommand("list", "list the placeholders", listPlaceholders),
      withSimilarity(
        profileCommand("add <name> <id-or-url>", "mark an image, which then matches nothing", add),
      ).option("--slot <name>", "which of the product's images, as `duplicates list` names it"),
      profileCommand("delete <name>", "make one an ordinary image again", (place, name) =>
        change(place, name),
      ),
    ],
    "list",
  );
