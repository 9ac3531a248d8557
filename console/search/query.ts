/** The request that a shop's own code would send. */
import { shellQuoted } from "../../sidecar/shell.ts";
import { SIDECAR } from "../api/request.ts";
import type { Clause, Crop, Profile } from "../api/types.ts";

const PAGE_SIZE = 24;
const COLOR_FIELD = "lookalike.color";

/** What to look like. `image` is a data URL; a product's `photo` is only for showing. */
export type Subject =
  | { image: string }
  | { url: string }
  | { text: string }
  | { id: string; photo?: string }
  | { like: { id: string }[] };

export type Mode = NonNullable<Clause["mode"]>;

export interface Wishes {
  mode?: Mode;
  subject?: Subject;
  crop?: Crop;
  text?: string;
  /** In the syntax of `query_string`. */
  filter?: string;
  color?: string;
  exact?: boolean;
  /** By default the active one. */
  model?: string;
}

export interface SearchRequest {
  path: string;
  body: object;
}

function queryOf(
  { fields }: Profile,
  { subject, crop, text, filter, color, exact, model, mode }: Wishes,
): object {
  const described = [fields?.title, fields?.description, fields?.brand, fields?.category].filter(
    Boolean,
  );
  const words = {
    query: text,
    fields: described.length > 0 ? described : undefined,
    default_operator: "and",
    lenient: true,
  };
  const filters = [
    text && { simple_query_string: words },
    filter && { query_string: { query: filter } },
    color && { term: { [COLOR_FIELD]: color } },
    // With no photo yet, it offers the products that can be one.
    !subject && { term: { "lookalike.state": "ready" } },
  ].filter(Boolean);
  const example = subject && ("id" in subject ? { id: subject.id } : { ...subject, crop });
  const must = example
    ? { lookalike: { ...example, exact, model, mode } }
    : { function_score: { random_score: { seed: 1, field: "_seq_no" } } };
  return filters.length > 0 ? { bool: { must, filter: filters } } : must;
}

export function requestFor(profile: Profile, index: string, wishes: Wishes): SearchRequest {
  const aggs = { colors: { terms: { field: COLOR_FIELD, size: 24 } } };
  return {
    path: `${encodeURIComponent(index)}/_search`,
    body: { size: PAGE_SIZE, query: queryOf(profile, wishes), aggs },
  };
}

/** The body goes by standard input, since a photo is longer than a command's argument may be. */
export function asCurl({ path, body }: SearchRequest, withCredentials: boolean): string {
  const credentials = withCredentials ? ' -H "Authorization: $CLUSTER_AUTHORIZATION"' : "";
  const url = shellQuoted(new URL(path, SIDECAR).href);
  // No line of JSON can be the bare word that ends the text, and the quotes turn expansion off.
  return `curl ${url} -H 'Content-Type: application/json'${credentials} --data-binary @- <<'END'\n${JSON.stringify(body, null, 2)}\nEND\n`;
}
