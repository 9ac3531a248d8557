/** Headers that open a protected image store. No message here quotes one, as each is a secret. */
import { z } from "zod";
import { profileName } from "../profiles/profile.ts";
import { headersWithout } from "../proxy/headers.ts";

interface Store {
  /** A writer to one of these can have any file of the store embedded. */
  profiles: string[];
  /** Names are in lower case. */
  headers: Record<string, string>;
}

/** By origin, as `URL` spells it. */
export type StoreHeaders = Map<string, Store>;

const EXAMPLE =
  '{"https://store.example": {"profiles": ["products"], "headers": {"Authorization": "Bearer …"}}}';
const settable = headersWithout("content-length", "accept-encoding");

const origin = z.string().refine((text) => {
  const url = URL.parse(text);
  return (
    url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/` && !text.includes("*")
  );
});
const name = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/)
  .refine((text) => settable([text, ""]).length > 0);
const stores = z.record(
  origin,
  z.strictObject({
    profiles: z.array(profileName).min(1),
    headers: z.record(name, z.string().regex(/^[ -~]+$/)),
  }),
);

function parsed(text: string): z.infer<typeof stores> | undefined {
  try {
    return stores.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export const storeHeadersSchema = z.string().transform((text, context): StoreHeaders => {
  const given = parsed(text);
  if (!given)
    context.addIssue(
      `expected JSON such as ${EXAMPLE}: origins with no path or wildcard, the names of the profiles that may read each, ASCII values, and no header of the connection itself`,
    );
  return new Map(
    Object.entries(given ?? {}).map(([address, { profiles, headers }]) => [
      new URL(address).origin,
      {
        profiles,
        headers: Object.fromEntries(
          Object.entries(headers).map(([key, value]) => [key.toLowerCase(), value]),
        ),
      },
    ]),
  );
});
