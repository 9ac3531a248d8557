/** Headers that open a protected image store. No message here quotes one, as each is a secret. */
import { z } from "zod";
import { headersWithout } from "../proxy/headers.ts";

/** By origin, as `URL` spells it. Names are in lower case. */
export type StoreHeaders = Map<string, Record<string, string>>;

const EXAMPLE = '{"https://store.example": {"Authorization": "Bearer …"}}';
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
const stores = z.record(origin, z.record(name, z.string().regex(/^[ -~]+$/)));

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
      `expected JSON such as ${EXAMPLE}: origins with no path or wildcard, ASCII values, and no header of the connection itself`,
    );
  return new Map(
    Object.entries(given ?? {}).map(([address, headers]) => [
      new URL(address).origin,
      Object.fromEntries(Object.entries(headers).map(([key, value]) => [key.toLowerCase(), value])),
    ]),
  );
});
