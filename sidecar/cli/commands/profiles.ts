import type { Command } from "commander";
import type { IndexList, Suggestion } from "../../api/indices.ts";
import { LookalikeError } from "../../errors.ts";
import type { Profile } from "../../profiles/profile.ts";
import { type Call, commandGroup, sidecarCommand } from "../command.ts";
import { confirm } from "../confirm.ts";
import { listProfiles } from "../find-profile.ts";
import { withPaging } from "../options.ts";
import { profilePath, queryString, segment } from "../paths.ts";
import { type ApplyFlags, applyFile, deletionWarning } from "../profiles/apply.ts";
import { fileOf, yamlOf } from "../profiles/file.ts";
import { withTemplateHidden } from "../profiles/templates.ts";
import { moreThan, note, show, table } from "../terminal.ts";

const YES = ["--yes", "delete without asking"] as const;

async function list({ client, flags }: Call): Promise<void> {
  const rowOf = ({ name, indices, images, vector }: Profile): string[] => [
    name,
    indices.join(", "),
    images ? `images from ${images.join(", ")}` : `vectors from ${vector?.field}`,
  ];
  show(flags, await listProfiles(client), (all) => table(all.map(rowOf)), "No profiles.");
}

async function suggest({ client, flags }: Call, index?: string): Promise<void> {
  const path = `/_lookalike/indices/${segment(index)}/suggestion`;
  const { name, indices, fields, images, sampled } = await client.admin<Suggestion>("GET", path);
  const [best, ...others] = images;
  if (!best) {
    const reason = `No field of ${sampled} products of ${index} looks like an image`;
    throw new LookalikeError("not_found", reason);
  }
  if (!best.likely) note(`Check that ${best.path} holds images, and not pages.`);
  if (best.needs_template)
    note(`${best.path} holds paths: add a url_template, such as https://cdn.shop.example/{value}`);
  if (others.length > 0)
    note(`Images may also be in: ${others.map(({ path }) => path).join(", ")}`);
  show(flags, fileOf([{ name, indices, images: [best.path], fields }]), yamlOf);
}

async function exportFile({ client, flags }: Call<{ reveal?: boolean }>, ...names: string[]) {
  const reading = names.map((name) => client.admin<Profile>("GET", profilePath(name)));
  const profiles = names.length > 0 ? await Promise.all(reading) : await listProfiles(client);
  if (!flags.reveal && profiles.some(({ url_template }) => url_template))
    note("A url_template may hold a key, so only its host is written. See --reveal.");
  show(flags, fileOf(flags.reveal ? profiles : profiles.map(withTemplateHidden)), yamlOf);
}

async function remove({ client, flags }: Call<{ yes?: boolean }>, name = ""): Promise<void> {
  // A mistyped name is reported before the question.
  await client.admin("GET", profilePath(name));
  await confirm(deletionWarning([name]), flags);
  show(flags, await client.admin("DELETE", profilePath(name)), () => [`Deleted ${name}.`]);
}

async function forgetVersioning({ client, flags }: Call, name = ""): Promise<void> {
  show(flags, await client.admin("DELETE", `${profilePath(name)}/versioning`), () => ["Done."]);
}

export const profilesCommand = (): Command =>
  commandGroup(
    "profiles",
    [
      sidecarCommand("list", "list the profiles", list),
      sidecarCommand("suggest <index>", "print a profiles file, guessed from a sample", suggest),
      sidecarCommand("export [name...]", "print the profiles as a file", exportFile).option(
        "--reveal",
        "write each url_template in full, with any key in it",
      ),
      sidecarCommand<ApplyFlags>(
        "apply <file>",
        "create and update profiles to match a file; - is standard input",
        applyFile,
      )
        .option("--dry-run", "show the differences, and change nothing")
        .option("--check", "as --dry-run, and exit with 1 if anything differs")
        .option("--encoding <name>", "of the file (default: utf-8)")
        .option("--prune", "also delete the profiles that are not in the file")
        .option(...YES),
      sidecarCommand(
        "delete <name>",
        "delete one, with all that was trained or corrected for it; products keep what was added",
        remove,
      ).option(...YES),
      sidecarCommand(
        "forget-versioning <name>",
        "after your application has changed its version_type",
        forgetVersioning,
      ),
    ],
    "list",
  );

type IndexFlags = { search?: string; from?: number; size?: number };

async function listIndices({ client, flags }: Call<IndexFlags>): Promise<void> {
  const query = queryString({ q: flags.search, from: flags.from, size: flags.size });
  show(flags, await client.admin<IndexList>("GET", `/_lookalike/indices${query}`), (reply) => [
    ...table(
      reply.indices.map(({ name, kind, documents, profile }) => [
        name,
        kind,
        `${documents ?? "unknown"} documents`,
        profile ? `profile ${profile}` : "",
      ]),
    ),
    ...moreThan(reply.indices, reply.total),
  ]);
}

export const indicesCommand = (): Command =>
  withPaging(
    sidecarCommand("indices", "list the aliases, data streams and indices", listIndices),
    100,
  ).option("--search <text>", "a part of the name");
