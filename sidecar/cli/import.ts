import { Command, Option } from "commander";
import { LookalikeError } from "../errors.ts";
import { readSettings } from "../settings.ts";
import { createAdminClient } from "./admin-client.ts";
import { type ImportOptions, importCatalogue } from "./importing/import-catalogue.ts";
import { printImportSummary } from "./importing/summary.ts";
import { urlOption } from "./sidecar-client.ts";
import { printable, printJson } from "./terminal.ts";

export type { ImportSummary } from "./importing/summary.ts";
export { importCatalogue, printImportSummary };

type Flags = Pick<ImportOptions, "index" | "idField" | "decimalMark" | "encoding"> & {
  imageField?: string[];
  textField?: string[];
  url?: string;
  json?: boolean;
};

const collect = (name: string, names: string[] = []) => [...names, name];

export function importCommand(): Command {
  return new Command("import")
    .description("index a catalogue through a running sidecar")
    .argument("<path>", "a folder of images, or a .jsonl, .ndjson, .csv or .tsv file")
    .requiredOption("--index <name>", "the index or alias to write to")
    .option("--id-field <name>", "the field with each product's id")
    .option("--image-field <name>", "a field with image URLs or paths (repeatable)", collect)
    .option("--text-field <name>", "a CSV column to keep as text (repeatable)", collect)
    .addOption(new Option("--decimal-mark <mark>", "of a CSV file's numbers").choices([".", ","]))
    .option("--encoding <name>", "of the file, such as windows-1252 or utf-16", "utf-8")
    .option("--json", "print the summary as JSON")
    .addOption(urlOption())
    .addHelpText("after", "\nExample:\n  lookalike import products.csv --index products")
    .action(async (path: string, { url, json, imageField, textField, ...flags }: Flags) => {
      const settings = readSettings(process.env);
      const client = await createAdminClient(settings, url);
      const summary = await importCatalogue({
        ...flags,
        client,
        path,
        imageFields: imageField,
        textFields: textField,
        maxImageBytes: settings.images.maxBytes,
      }).catch((error) => {
        // Messages quote the file's own field names and values.
        if (error instanceof LookalikeError) error.message = printable(error.message);
        throw error;
      });
      (json ? printJson : printImportSummary)(summary);
      if (summary.failures.length > 0) process.exitCode = 1;
    });
}
