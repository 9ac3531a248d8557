import {
  elements,
  isArray,
  isNull,
  isObject,
  type Json,
  type Member,
  members,
} from "../proxy/json-spans.ts";

/**
 * The values at a dotted path, however the document spells it: `{"a.b": 1}`, `{"a": {"b": 1}}`, or
 * through arrays. Undefined when merging this document into another would leave the field alone.
 */
export function valuesAt(fields: Member[], path: string): Json[] | undefined {
  let found: Json[] | undefined;
  for (const field of fields) {
    let values: Json[] | undefined;
    if (field.key === path) values = [field];
    else if (path.startsWith(field.key) && path[field.key.length] === ".") {
      values = valuesUnder(field, path.slice(field.key.length + 1));
    }
    if (values) found = found?.concat(values) ?? values;
  }
  return found;
}

function valuesUnder(parent: Json, path: string): Json[] | undefined {
  if (isObject(parent)) return valuesAt(members(parent), path);
  // Anything but an object replaces the whole parent, and the field with it.
  return leaves([parent]).flatMap((child) => valuesAt(members(child), path) ?? []);
}

/** With arrays opened and nulls left out. */
export function leaves(values: Json[]): Json[] {
  return values.flatMap((value) => {
    if (isArray(value)) return leaves(elements(value));
    return isNull(value) ? [] : [value];
  });
}
