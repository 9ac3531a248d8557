/** Reads the keys of the clause and of its examples, and says which one is wrong. */
import { z } from "zod";
import { LookalikeError } from "../errors.ts";
import {
  decode,
  elements,
  isArray,
  isNull,
  isObject,
  isString,
  type Json,
  members,
  stringOf,
} from "../proxy/json-spans.ts";

/** These stay as bytes: filters are copied, and examples are counted before they are decoded. */
const LISTS = new Set(["filter", "like", "unlike"]);

/** `place` is an example's, such as `like.0`. */
export const labelOf = (place?: string): string =>
  place ? `[lookalike] [${place}]` : "[lookalike]";

export const invalidClause = (problem: string, place?: string): LookalikeError =>
  new LookalikeError("invalid_clause", `${labelOf(place)} ${problem}`);

/** Templates often quote numbers and booleans, and the cluster takes them so in any query. */
export const quotable = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => {
    if (value === "true" || value === "false") return value === "true";
    return typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  }, schema);

export const text = z.string("must be a string").min(1, "must not be empty");

function keyValue(key: string, json: Json): unknown {
  if (LISTS.has(key)) return elements(json);
  // The id 1.50 keeps its spelling.
  if (key === "id" && !isObject(json) && !isArray(json)) return stringOf(json);
  // A photo's megabytes need no parsing.
  return isString(json) ? stringOf(json) : decode(json);
}

/** The object must hold exactly one of `subjects`. A key that is null counts as absent. */
export function readKeys<Schema extends z.ZodObject>(
  json: Json,
  schema: Schema,
  subjects: string[],
  place?: string,
): z.infer<Schema> {
  const refuse = (problem: string): LookalikeError => invalidClause(problem, place);
  if (!isObject(json)) throw refuse('must be an object, such as {"url": "https://..."}');
  const given = new Map<string, unknown>();
  for (const member of members(json)) {
    const { key } = member;
    if (!Object.hasOwn(schema.shape, key)) {
      const known = Object.keys(schema.shape).join(", ");
      throw refuse(`does not support [${key.slice(0, 100)}]; its keys are ${known}`);
    }
    if (given.has(key)) throw refuse(`has [${key}] twice`);
    if (!isNull(member)) given.set(key, keyValue(key, member));
  }
  const named = subjects.filter((key) => given.has(key));
  if (named.length !== 1) {
    const found = named.length === 0 ? "none" : `[${named.join("] and [")}]`;
    throw refuse(`needs exactly one of [${subjects.join("], [")}], but has ${found}`);
  }
  const { data, error } = schema.safeParse(Object.fromEntries(given));
  if (!error) return data;
  throw refuse(
    error.issues.map(({ path, message }) => `[${path.join(".")}] ${message}`).join("; "),
  );
}
