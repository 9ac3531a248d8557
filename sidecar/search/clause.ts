import { z } from "zod";
import { LookalikeError } from "../errors.ts";
import {
  decode,
  elements,
  isArray,
  isNull,
  isObject,
  type Json,
  members,
  stringOf,
} from "../proxy/json-spans.ts";

/** The most that the cluster's `knn` takes. */
export const MAX_K = 10_000;
const SUBJECTS = ["url", "image", "id", "vector"] as const;

/** Templates often quote numbers and booleans, and the cluster takes them so in any query. */
const quotable = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => {
    if (value === "true" || value === "false") return value === "true";
    return typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  }, schema);

const text = z.string("must be a string").min(1, "must not be empty");
const clauseSchema = z
  .object({
    url: text,
    image: text,
    id: z.string("must be a string or a number").min(1, "must not be empty"),
    vector: z.unknown(),
    k: quotable(z.int(`must be a whole number from 1 to ${MAX_K}`).min(1).max(MAX_K)),
    exact: quotable(z.boolean("must be true or false")),
    filter: z.array(z.custom<Json>((json) => isObject(json as Json), "must hold queries")),
    boost: quotable(z.number("must be a number, 0 or more").min(0)),
    _name: text,
    profile: text,
  })
  .partial();

export type Clause = z.infer<typeof clauseSchema>;

export const invalidClause = (problem: string): LookalikeError =>
  new LookalikeError("invalid_clause", `[lookalike] ${problem}`);

function keyValue(key: string, json: Json): unknown {
  // Filters are copied as bytes, and the id 1.50 keeps its spelling.
  if (key === "filter") return elements(json);
  if (key === "id" && !isObject(json) && !isArray(json)) return stringOf(json);
  return decode(json);
}

export function readClause(json: Json): Clause {
  if (!isObject(json)) throw invalidClause('must be an object, such as {"url": "https://..."}');
  const given = new Map<string, unknown>();
  for (const member of members(json)) {
    const { key } = member;
    if (!Object.hasOwn(clauseSchema.shape, key)) {
      const known = Object.keys(clauseSchema.shape).join(", ");
      throw invalidClause(`does not support [${key.slice(0, 100)}]; its keys are ${known}`);
    }
    if (given.has(key)) throw invalidClause(`has [${key}] twice`);
    if (!isNull(member)) given.set(key, keyValue(key, member));
  }
  const subjects = SUBJECTS.filter((key) => given.has(key));
  if (subjects.length !== 1) {
    const found = subjects.length === 0 ? "none" : `[${subjects.join("] and [")}]`;
    throw invalidClause(`needs exactly one of [${SUBJECTS.join("], [")}], but has ${found}`);
  }
  const { data, error } = clauseSchema.safeParse(Object.fromEntries(given));
  if (data) return data;
  const problems = error.issues.map(({ path, message }) => `[${String(path[0])}] ${message}`);
  throw invalidClause(problems.join("; "));
}
