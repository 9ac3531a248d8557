/** Options that several commands have, and the parsers of their values. */
import { type Command, InvalidArgumentError, Option } from "commander";
import type { ReadOptions } from "../catalogue/entries.ts";

/** The sidecar says which numbers it takes. */
export function parseNumber(text: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Expected a number.");
}

export function parseSize(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number, 1 or more.");
}

export function parseQuery(text: string): unknown {
  if (!text.trimStart().startsWith("{")) return { query_string: { query: text } };
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError("It starts with { but is not valid JSON.");
  }
}

export function parseUrl(text: string): string {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError("Expected a URL such as http://127.0.0.1:9280.");
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export interface CatalogueFlags extends Pick<ReadOptions, "idField" | "decimalMark" | "encoding"> {
  imageField?: string[];
  textField?: string[];
}

export const withCatalogueOptions = (command: Command): Command =>
  command
    .option("--id-field <name>", "the field with each product's id")
    .option("--image-field <name>", "a field with image URLs or paths (repeatable)", collect)
    .option("--text-field <name>", "a CSV column to keep as text (repeatable)", collect)
    .addOption(new Option("--decimal-mark <mark>", "of a CSV file's numbers").choices([".", ","]))
    .option("--encoding <name>", "of the file, such as windows-1252 or utf-16", "utf-8");

export const readOptionsOf = (flags: CatalogueFlags): ReadOptions => ({
  idField: flags.idField,
  imageFields: flags.imageField,
  textFields: flags.textField,
  decimalMark: flags.decimalMark,
  encoding: flags.encoding,
});

export const withPaging = (command: Command, size = 24): Command =>
  command
    .option("--from <count>", "how many to skip", parseNumber)
    .option("--size <count>", "how many to list", parseSize, size);

export const withQuery = (command: Command): Command =>
  command.option(
    "--query <query>",
    "only these products: query_string syntax, or a query in JSON",
    parseQuery,
  );

export const withWriteOptions = (command: Command): Command =>
  command
    .option("--max-per-second <count>", "the most products to take in a second", parseNumber)
    .addOption(
      new Option(
        "--versioning <kind>",
        "the version_type that your application writes with",
      ).choices(["internal", "external", "external_gte"]),
    );

export const withRewriteOptions = (command: Command): Command =>
  withWriteOptions(command).option("--no-rewrite", "leave the stored products as they are");

export const withModelOption = (command: Command): Command =>
  command.option("--model <name>", "work on the embedding model on standby");

export const withAdoptionOptions = (command: Command): Command =>
  withModelOption(withRewriteOptions(command))
    .option("--seed <number>", "picks the samples", parseNumber)
    .option("--always-probe", "use the tokens even where a scan is faster");
