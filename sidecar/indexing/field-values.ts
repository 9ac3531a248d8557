import {
  elements,
  isArray,
  isNull,
  isObject,
  type Json,
  type Member,
  members,
} from "../proxy/json-spans.ts";

/** Of one field, and of each object or array on the way to it. Further ones are ignored. */
const MAX_VALUES = 10_000;
/** Each level reads all the levels below it again. */
const MAX_ARRAY_DEPTH = 8;

/**
 * The values at a dotted path, however the document spells it: `{"a.b": 1}`, `{"a": {"b": 1}}`, or
 * through arrays. Undefined when merging this document into another would leave the field alone.
 */
export function valuesAt(fields: Member[], path: string): Json[] | undefined {
  const found: Json[] = [];
  return collect(fields, path, found) ? found : undefined;
}

/** Whether the field is set or cleared. */
function collect(fields: Member[], path: string, found: Json[]): boolean {
  let isSet = false;
  for (const field of fields) {
    if (found.length >= MAX_VALUES) break;
    if (field.key === path) {
      found.push(field);
      isSet = true;
    } else if (path[field.key.length] === "." && path.startsWith(field.key)) {
      const rest = path.slice(field.key.length + 1);
      for (const child of leaves([field]))
        isSet = collect(members(child, MAX_VALUES), rest, found) || isSet;
      // Anything but an object replaces the whole parent, and the field with it.
      isSet ||= !isObject(field);
    }
  }
  return isSet;
}

/** With arrays opened and nulls left out. An array that lies too deep stays closed. */
export function leaves(values: Json[]): Json[] {
  const found: Json[] = [];
  function open(list: Json[], depth: number): void {
    for (const value of list) {
      if (found.length >= MAX_VALUES) return;
      if (isArray(value) && depth < MAX_ARRAY_DEPTH) open(elements(value, MAX_VALUES), depth + 1);
      else if (!isNull(value)) found.push(value);
    }
  }
  open(values, 0);
  return found;
}
