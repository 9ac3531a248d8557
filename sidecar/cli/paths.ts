import { LookalikeError } from "../errors.ts";

export const PROFILES = "/_lookalike/profiles";

/** A URL resolves `..` however it is escaped, and a DELETE would then reach the profile itself. */
export function segment(name = ""): string {
  if (!/^\.{0,2}$/.test(name)) return encodeURIComponent(name);
  throw new LookalikeError("invalid_settings", `"${name}" cannot be a name or an id`);
}

export const profilePath = (name: string): string => `${PROFILES}/${segment(name)}`;

/** With its question mark, or empty. */
export function queryString(options: object): string {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}
