import type { Command } from "commander";
import { readSettings } from "../../settings.ts";
import { type Call, sidecarCommand } from "../command.ts";
import { EXIT, exitWith } from "../exit-codes.ts";
import { importCatalogue } from "../import.ts";
import { summaryLines } from "../importing/summary.ts";
import { type CatalogueFlags, readOptionsOf, withCatalogueOptions } from "../options.ts";
import { show } from "../terminal.ts";

type ImportFlags = CatalogueFlags & { index: string };

async function run({ client, flags }: Call<ImportFlags>, path = ""): Promise<void> {
  const summary = await importCatalogue({
    ...readOptionsOf(flags),
    client,
    path,
    index: flags.index,
    maxImageBytes: readSettings(process.env).images.maxBytes,
  });
  show(flags, summary, summaryLines);
  if (summary.failures.length > 0)
    exitWith(summary.indexed > 0 ? EXIT.needsAttention : EXIT.failed);
}

export const importCommand = (): Command =>
  withCatalogueOptions(
    sidecarCommand(
      "import <path>",
      "index a folder of images, or a .jsonl, .ndjson, .csv, .tsv or .txt file",
      run,
    ).requiredOption("--index <name>", "the index or alias to write to"),
  );
