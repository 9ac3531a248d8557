import { type Command, Option } from "commander";
import { readSettings } from "../../settings.ts";
import { type Call, sidecarCommand } from "../command.ts";
import { EXIT, exitWith } from "../exit-codes.ts";
import { type ImportOptions, importCatalogue } from "../import.ts";
import { summaryLines } from "../importing/summary.ts";
import { collect } from "../options.ts";
import { show } from "../terminal.ts";

type ImportFlags = Pick<ImportOptions, "index" | "idField" | "decimalMark" | "encoding"> & {
  imageField?: string[];
  textField?: string[];
};

async function run({ client, flags }: Call<ImportFlags>, path = ""): Promise<void> {
  const summary = await importCatalogue({
    ...flags,
    client,
    path,
    imageFields: flags.imageField,
    textFields: flags.textField,
    maxImageBytes: readSettings(process.env).images.maxBytes,
  });
  show(flags, summary, summaryLines);
  if (summary.failures.length > 0)
    exitWith(summary.indexed > 0 ? EXIT.needsAttention : EXIT.failed);
}

export const importCommand = (): Command =>
  sidecarCommand(
    "import <path>",
    "index a folder of images, or a .jsonl, .ndjson, .csv, .tsv or .txt file",
    run,
  )
    .requiredOption("--index <name>", "the index or alias to write to")
    .option("--id-field <name>", "the field with each product's id")
    .option("--image-field <name>", "a field with image URLs or paths (repeatable)", collect)
    .option("--text-field <name>", "a CSV column to keep as text (repeatable)", collect)
    .addOption(new Option("--decimal-mark <mark>", "of a CSV file's numbers").choices([".", ","]))
    .option("--encoding <name>", "of the file, such as windows-1252 or utf-16", "utf-8");
