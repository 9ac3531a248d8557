import { readFile } from "node:fs/promises";
import type { Command } from "commander";
import writeFileAtomic from "write-file-atomic";
import type { CodebookDetail } from "../../api/codebook-contents.ts";
import type { CodebookView } from "../../codebooks/view.ts";
import type { ProductCards } from "../../profiles/product-cards.ts";
import { commandGroup, ownOptions, type Place, profileCommand } from "../command.ts";
import { jobCommand } from "../job-command.ts";
import { parseNumber, withAdoptionOptions, withPaging, withRewriteOptions } from "../options.ts";
import { queryString, segment } from "../paths.ts";
import { codebookText, healthText } from "../precision-lines.ts";
import type { Method } from "../sidecar-client.ts";
import { show } from "../terminal.ts";

/** Prints the reply of a route under the profile's codebooks. */
async function ask<Reply>(
  { client, path, flags }: Place,
  [method, rest, body]: [method: Method, rest: string, body?: Buffer],
  inWords: (reply: Reply) => string[],
): Promise<void> {
  const route = `${path}/codebooks${rest}${queryString(ownOptions(flags))}`;
  show(flags, await client.admin<Reply>(method, route, body), inWords, "No codebooks.");
}

const oneLine = (codebook: CodebookView): string[] => [codebookText(codebook)];

const list = (place: Place): Promise<void> =>
  ask<{ codebooks: CodebookView[] }>(place, ["GET", ""], ({ codebooks }) =>
    codebooks.map(codebookText),
  );

const measure = (place: Place, id?: string): Promise<void> =>
  ask<CodebookDetail>(place, ["GET", `/${segment(id)}`], (detail) => [
    codebookText(detail),
    ...detail.indices.map((health) => `  ${health.index}: ${healthText(health)}`),
  ]);

const showCell = (place: Place, id?: string, cell?: string): Promise<void> =>
  ask<ProductCards>(place, ["GET", `/${segment(id)}/cells/${segment(cell)}`], (reply) => [
    `${reply.total} products`,
    ...reply.products.map((product) => `  ${product.id}  ${product.title ?? ""}`.trimEnd()),
  ]);

async function exportTo({ client, path, flags }: Place, id?: string, file = ""): Promise<void> {
  const fields = await client.admin<object>("GET", `${path}/codebooks/${segment(id)}/file`);
  await writeFileAtomic(file, `${JSON.stringify(fields, null, 2)}\n`);
  show(flags, { file }, () => [`Saved ${file}`]);
}

/** A codebook serves every index of its profile, so `--index` only names the profile. */
const codebookJob = (name: string, type: string, description: string, fixed = {}): Command =>
  jobCommand(`${name} <id>`, type, description, (_, id = "") => ({
    ...fixed,
    index: undefined,
    codebook: /^\d+$/.test(id) ? Number(id) : id,
  }));

export function codebooksCommand(): Command {
  const train = jobCommand("train", "train_codebook", "train a codebook on the stored vectors")
    .option("-m, --m <count>", "subvectors (default 1)", parseNumber)
    .option("-k, --k <count>", "centroids for each (default: to suit the index)", parseNumber)
    .option("--activate", "also write its tokens, tune it and switch to it");
  const commands = [
    profileCommand("list", "list the profile's codebooks", list),
    profileCommand("show <id>", "measure its coverage, balance, error and drift", measure),
    withPaging(profileCommand("cell <id> <cell>", "list the products in one cell", showCell)),
    ...[
      train,
      codebookJob("write", "write_codebook", "write its tokens beside the others, and tune it"),
      codebookJob("activate", "write_codebook", "write, tune, and switch searches to it", {
        activate: true,
      }),
    ].map(withAdoptionOptions),
    profileCommand("rollback", "switch back at once to the one that was active before", (place) =>
      ask(place, ["POST", "/rollback"], oneLine),
    ),
    withRewriteOptions(
      codebookJob("retire", "retire_codebook", "stop writing its tokens, and strip them"),
    ),
    profileCommand("delete <id>", "delete one whose tokens are not written", (place, id) =>
      ask(place, ["DELETE", `/${segment(id)}`], () => ["Deleted."]),
    ),
    profileCommand("export <id> <file>", "write it to a file", exportTo),
    profileCommand("import <file>", "store one from a file", async (place, file = "") =>
      ask(place, ["POST", "", await readFile(file)], oneLine),
    ),
  ];
  return commandGroup("codebooks", commands, "list");
}
