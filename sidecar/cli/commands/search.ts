import { readFile } from "node:fs/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { LookalikeError, messageOf } from "../../errors.ts";
import type { Crop } from "../../images/decoder.ts";
import { MODES } from "../../search/clause.ts";
import { type Call, sidecarCommand } from "../command.ts";
import { collect, parseNumber, parseSize } from "../options.ts";
import { queryString, segment } from "../paths.ts";
import { hitLines, type PhotoSearch, searchByPhoto, subjectOf } from "../search.ts";
import { show } from "../terminal.ts";

interface SearchFlags extends Omit<PhotoSearch, "client" | "photo"> {
  like?: string[];
  unlike?: string[];
}

interface Analysis {
  vector: number[];
  tokens: string[];
  color: { name: string | null; confidence: number; palette: { hex: string; share: number }[] };
}

function parseCrop(text: string): Crop {
  const parts = text.split(",");
  if (parts.length !== 4)
    throw new InvalidArgumentError("Expected four fractions, as in 0,0,1,0.5.");
  const [left, top, width, height] = parts.map(parseNumber) as [number, number, number, number];
  return { left, top, width, height };
}

async function readPhoto(fileOrUrl: string): Promise<Buffer | string> {
  if (/^https?:\/\//i.test(fileOrUrl)) return fileOrUrl;
  return readFile(fileOrUrl).catch((cause) => {
    throw new LookalikeError("image_unreadable", `Cannot read ${fileOrUrl}: ${messageOf(cause)}`);
  });
}

async function search({ client, flags }: Call<SearchFlags>, given?: string): Promise<void> {
  if (given === undefined && ((flags.text === undefined && !flags.id) || flags.crop)) {
    const reason = flags.crop ? "--crop needs a photo" : "Give a photo, --text or --id";
    throw new LookalikeError("invalid_settings", reason);
  }
  const { like = [], unlike = [] } = flags;
  const hits = await searchByPhoto({
    ...flags,
    client,
    photo: given === undefined ? undefined : await readPhoto(given),
    like: await Promise.all(like.map(readPhoto)),
    unlike: await Promise.all(unlike.map(readPhoto)),
  });
  show(flags, hits, hitLines);
}

async function analyze({ client, flags }: Call<{ crop?: Crop; model?: string }>, photo = "") {
  const path = `/${segment(flags.index)}/_lookalike/analyze${queryString({ model: flags.model })}`;
  const body = { ...subjectOf(await readPhoto(photo)), crop: flags.crop };
  show(flags, await client.cluster<Analysis>("POST", path, body), ({ vector, tokens, color }) => [
    `color: ${color.name ?? "no tag"} (confidence ${color.confidence.toFixed(2)})`,
    `palette: ${color.palette.map(({ hex, share }) => `${hex} ${Math.round(100 * share)}%`).join(", ")}`,
    `vector: ${vector.length} dimensions, which --json prints`,
    `tokens: ${tokens.join(" ") || "none"}`,
  ]);
}

const withPhotoOptions = (command: Command): Command =>
  command
    .requiredOption("--index <name>", "the index or alias")
    .option("--model <name>", "use the model on standby")
    .option(
      "--crop <left,top,width,height>",
      "only this part of the photo, in fractions",
      parseCrop,
    );

export const searchCommand = (): Command =>
  withPhotoOptions(
    sidecarCommand("search [photo]", "find the products that look like a file or a URL", search),
  )
    .option("--text <words>", "a description, if the model has a text side")
    .option("--id <id>", "a product to start from; may be repeated", collect)
    .addOption(new Option("--mode <mode>", "what to find (default: similar)").choices(MODES))
    .option("--size <count>", "how many products", parseSize, 10)
    .option("--filter <query>", "only products that match, in query_string syntax")
    .option("--like <photo>", "another photo to look like; may be repeated", collect)
    .option("--unlike <photo>", "a photo to look less like; may be repeated", collect)
    .option("--min-similarity <cosine>", "only products at least this similar", parseNumber)
    .option("--exact", "compare with every product");

export const analyzeCommand = (): Command =>
  withPhotoOptions(
    sidecarCommand("analyze <photo>", "print what a product with this photo would store", analyze),
  );
