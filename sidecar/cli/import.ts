import { readFile } from "node:fs/promises";
import { Command, Option } from "commander";
import { adminTokenFile } from "../api/admin-token.ts";
import { LookalikeError } from "../errors.ts";
import { readSettings } from "../settings.ts";
import { type ImportOptions, importCatalogue } from "./importing/import-catalogue.ts";
import { printImportSummary } from "./importing/summary.ts";
import { createSidecarClient, sidecarUrl, urlOption } from "./sidecar-client.ts";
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
      const client = createSidecarClient({
        url: url ?? sidecarUrl(settings),
        adminToken: settings.adminToken ?? (await storedAdminToken(settings.dataDir)),
        auth: settings.upstream.auth,
      });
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

/** Without one the request still goes, and tells a stopped sidecar from a missing token. */
async function storedAdminToken(dataDir: string): Promise<string | undefined> {
  return (await readFile(adminTokenFile(dataDir), "utf8").catch(() => undefined))?.trim();
}
