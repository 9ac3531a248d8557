import { readFile } from "node:fs/promises";
import { Command, InvalidArgumentError, Option } from "commander";
import { findByRole } from "../catalogue/field-names.ts";
import { LookalikeError, messageOf } from "../errors.ts";
import type { Crop } from "../images/decoder.ts";
import { MODES, type Mode } from "../search/clause.ts";
import { readSettings } from "../settings.ts";
import {
  createSidecarClient,
  type SidecarClient,
  sidecarUrl,
  urlOption,
} from "./sidecar-client.ts";
import { printJson, printLines } from "./terminal.ts";

export interface PhotoSearch {
  client: SidecarClient;
  index: string;
  /** An image's bytes, or its URL. */
  photo?: Buffer | string;
  /** Words to look like, for a model with a text side. */
  text?: string;
  /** Products to start from. They are left out of the hits. */
  id?: string[];
  mode?: Mode;
  /** By default the profile's active one. */
  model?: string;
  crop?: Crop;
  /** More photos, to look like and unlike. */
  like?: (Buffer | string)[];
  unlike?: (Buffer | string)[];
  minSimilarity?: number;
  size: number;
  /** In Elasticsearch's `query_string` syntax. */
  filter?: string;
  exact?: boolean;
}

export interface Hit {
  id: string;
  /** The cosine between the photo and the product's closest image. */
  similarity: number;
  title?: string;
  source: Record<string, unknown>;
}

interface SearchReply {
  hits: { hits: { _id: string; _score: number; _source?: Hit["source"] }[] };
}

const subjectOf = (photo: Buffer | string): object =>
  typeof photo === "string" ? { url: photo } : { image: photo.toString("base64") };

function clauseOf({
  photo,
  text,
  id: ids = [],
  mode,
  model,
  crop,
  like = [],
  unlike = [],
  minSimilarity,
  exact,
}: PhotoSearch): object {
  const liked = [
    ...(photo === undefined ? [] : [{ ...subjectOf(photo), crop }]),
    ...(text === undefined ? [] : [{ text }]),
    ...ids.map((id) => ({ id })),
    ...like.map(subjectOf),
  ];
  const several = { like: liked, unlike: unlike.map(subjectOf) };
  const examples = liked.length + unlike.length > 1 ? several : liked[0];
  return { ...examples, mode, model, min_similarity: minSimilarity, exact };
}

export async function searchByPhoto(search: PhotoSearch): Promise<Hit[]> {
  const { client, index, size, filter } = search;
  const bool = {
    must: { lookalike: clauseOf(search) },
    filter: filter ? [{ query_string: { query: filter } }] : [],
  };
  const path = `/${encodeURIComponent(index)}/_search?allow_partial_search_results=false`;
  const reply = await client.cluster<SearchReply>("POST", path, { size, query: { bool } });
  return reply.hits.hits.map(({ _id: id, _score, _source: source = {} }) => {
    const title = source[findByRole(Object.keys(source), "title") ?? "title"];
    const similarity = 2 * Number(_score) - 1;
    return { id, similarity, title: typeof title === "string" ? title : undefined, source };
  });
}

export function printHits(hits: Hit[]): void {
  const idWidth = Math.max(2, ...hits.map((hit) => hit.id.length));
  const row = (rank: string, similarity: string, id: string, title = "") =>
    `${rank.padStart(4)}  ${similarity.padStart(10)}  ${id.padEnd(idWidth)}  ${title}`.trimEnd();
  const rows = hits.map((hit, at) =>
    row(`${at + 1}`, hit.similarity.toFixed(3), hit.id, hit.title),
  );
  printLines(
    rows.length > 0 ? [row("rank", "similarity", "id", "title"), ...rows] : ["No products match."],
  );
}

interface Flags extends Omit<PhotoSearch, "client" | "photo"> {
  like?: string[];
  unlike?: string[];
  url?: string;
  json?: boolean;
}

export function searchCommand(): Command {
  return new Command("search")
    .description("find the products that look like a photo, or a description")
    .argument("[photo]", "an image file, or an http(s) URL")
    .requiredOption("--index <name>", "the index or alias to search")
    .option("--text <words>", "a description, if the model has a text side")
    .option("--id <id>", "a product to start from; may be repeated", collect)
    .addOption(new Option("--mode <mode>", "what to find (default: similar)").choices(MODES))
    .option("--model <name>", "search the vectors of the model on standby")
    .option("--size <count>", "how many products", parseSize, 10)
    .option("--filter <query>", "only products that match, in query_string syntax")
    .option("--crop <left,top,width,height>", "search by this part, in fractions", parseCrop)
    .option("--like <photo>", "another photo to look like; may be repeated", collect)
    .option("--unlike <photo>", "a photo to look less like; may be repeated", collect)
    .option("--min-similarity <cosine>", "only products at least this similar", parseNumber)
    .option("--exact", "compare with every product")
    .option("--json", "print the hits as JSON")
    .addOption(urlOption())
    .addHelpText(
      "after",
      "\nExample:\n  lookalike search dress.jpg --index products --filter 'price:<50 AND brand:acme'",
    )
    .action(
      async (given: string | undefined, { url, json, like = [], unlike = [], ...flags }: Flags) => {
        if (given === undefined && ((flags.text === undefined && !flags.id) || flags.crop)) {
          const reason = flags.crop ? "--crop needs a photo" : "Give a photo, --text or --id";
          throw new LookalikeError("invalid_settings", reason);
        }
        const hits = await searchByPhoto({
          ...flags,
          client: callerClient(url),
          photo: given === undefined ? undefined : await readPhoto(given),
          like: await Promise.all(like.map(readPhoto)),
          unlike: await Promise.all(unlike.map(readPhoto)),
        });
        (json ? printJson : printHits)(hits);
      },
    );
}

/** With the cluster's credentials, and no admin token. */
export function callerClient(url: string | undefined): SidecarClient {
  const settings = readSettings(process.env);
  return createSidecarClient({
    url: url ?? sidecarUrl(settings),
    auth: settings.upstream.auth,
    tls: settings.tls,
  });
}

export function parseSize(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number, 1 or more.");
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function parseNumber(text: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Expected a number, such as 0.5.");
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
