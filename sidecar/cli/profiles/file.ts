/** The file that keeps profiles under version control: YAML, of which JSON is a part. */
import { buffer } from "node:stream/consumers";
import { isNode, LineCounter, parseDocument, stringify } from "yaml";
import { z } from "zod";
import { holdsData } from "../../catalogue/json-lines.ts";
import { readLines } from "../../catalogue/lines.ts";
import { LookalikeError } from "../../errors.ts";
import { type Profile, profileDefinition, profileName } from "../../profiles/profile.ts";

const VERSION = 1;
const MAX_MISTAKES = 20;

const profilesFile = z.strictObject({
  version: z.literal(VERSION, `expected ${VERSION}`),
  profiles: z.record(profileName, profileDefinition, "expected profiles by their names"),
});

export type Definition = z.input<typeof profileDefinition>;

/** By name, so that two exports differ only where the profiles do. */
export function fileOf(profiles: (Definition & { name: string })[]): z.input<typeof profilesFile> {
  const named = profiles
    .toSorted((one, other) => (one.name < other.name ? -1 : 1))
    .map(({ name, ...definition }) => [name, definition]);
  return { version: VERSION, profiles: Object.fromEntries(named) };
}

export const yamlOf = (file: object): string[] => stringify(file).trimEnd().split("\n");

async function textOf(file: string, encoding?: string): Promise<string> {
  const lines: string[] = [];
  // YAML has no // comments, and takes a no-break space from a web page for a letter.
  for await (const { text } of readLines(
    file === "-" ? await buffer(process.stdin) : file,
    encoding,
  ))
    lines.push(holdsData(text) ? text.replaceAll("\u00a0", " ") : "");
  return lines.join("\n");
}

/** `-` is standard input. Reports every mistake at once, each with its line. */
export async function readProfilesFile(file: string, encoding?: string): Promise<Profile[]> {
  const lineCounter = new LineCounter();
  // With keys as text, a profile named 007 keeps its zeros.
  const options = { lineCounter, prettyErrors: false, stringKeys: true, merge: true };
  const document = parseDocument(await textOf(file, encoding), options);

  function refusal(mistakes: [offset: number, message: string][]): LookalikeError {
    const lines = mistakes
      .slice(0, MAX_MISTAKES)
      .map(([offset, message]) => `${file}, line ${lineCounter.linePos(offset).line}: ${message}`);
    return new LookalikeError("invalid_settings", lines.join("\n"));
  }
  /** Of the nearest value that the file has, since a missing one has no place. */
  function offsetOf(path: PropertyKey[]): number {
    const node = document.getIn(path, true);
    if (isNode(node) && node.range) return node.range[0];
    return path.length > 0 ? offsetOf(path.slice(0, -1)) : 0;
  }

  // Only the first, as the rest usually follow from it.
  const [syntax] = document.errors;
  if (syntax) throw refusal([[syntax.pos[0], syntax.message]]);
  let contents: unknown;
  try {
    contents = document.toJS();
  } catch (error) {
    const message = `${file}: ${(error as Error).message}. Put quotes around a pattern that starts with *`;
    throw new LookalikeError("invalid_settings", message);
  }
  const { data, error } = profilesFile.safeParse(contents ?? {});
  if (data) return Object.entries(data.profiles).map(([name, profile]) => ({ ...profile, name }));
  throw refusal(
    error.issues.map((issue) => {
      const { path } = issue;
      const place = "keys" in issue ? [...path, ...issue.keys.slice(0, 1)] : path;
      const { message } = (issue.code === "invalid_key" && issue.issues[0]) || issue;
      return [offsetOf(place), path.length > 0 ? `[${path.join(".")}] ${message}` : message];
    }),
  );
}
