import { leaves, valuesAt } from "../indexing/field-values.ts";
import { isObject, jsonIn, type Member, members, stringOf } from "../proxy/json-spans.ts";

/** For a `_source` that the client has parsed, so that it is read as a write would be. */
export const membersOf = (source: unknown): Member[] =>
  members(jsonIn(Buffer.from(JSON.stringify(source))));

export const textsAt = (held: Member[], path: string): string[] =>
  leaves(valuesAt(held, path) ?? [])
    .filter((value) => !isObject(value))
    .map(stringOf);
