import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { afterAll, beforeAll, expect } from "vitest";
import { cluster } from "./shop.ts";

/** The admin routes that need a model of outfits or brands. */
export const RECOMMENDING = /\/(outfits|brands)\b/;

/** Has the sidecar work on a profile with its own credentials, and notes what it is refused. */
export function useOwnRights(shop, profile) {
  // The sidecar outlives many refusals, so they are counted on its own client's connection.
  const refused = new Set();
  const noteRefusal = ({ request: { origin, path }, response }) =>
    `${origin}`.startsWith(cluster.url) &&
    response.statusCode === 403 &&
    refused.add(path.split(/[/?]/)[1]);
  beforeAll(() => subscribe("undici:request:headers", noteRefusal));
  afterAll(() => unsubscribe("undici:request:headers", noteRefusal));

  const ran = new Set();
  async function run(type, options = {}) {
    const { state, error, result } = await shop.runJob({ type, profile, ...options });
    expect({ type, state, error }).toEqual({ type, state: "done", error: null });
    ran.add(type);
    return result;
  }

  async function adminOperations() {
    const { paths } = (await shop.call("GET", "/_lookalike/openapi.json")).body;
    return Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods)
        .filter(([, { security }]) => security === undefined)
        .map(([method]) => ({ method: method.toUpperCase(), path })),
    );
  }

  async function failingReads(isWanted, { brand, ...names }) {
    const reads = (await adminOperations()).filter(
      // Any other id names something that the sidecar keeps itself.
      ({ method, path }) =>
        method === "GET" && isWanted(path) && !/(?<!codebooks)\/\{id\}/.test(path),
    );
    expect(reads.length).toBeGreaterThan(0);
    const failures = [];
    for (const { path } of reads) {
      const query = path.endsWith("/brands/products") ? `?${new URLSearchParams({ brand })}` : "";
      const target = path.replace(/\{(\w+)\}/g, (_, key) => ({ name: profile, ...names })[key]);
      const reply = await shop.admin("GET", target + query);
      if (reply.status !== 200) failures.push(`${path} ${reply.text}`);
    }
    return failures;
  }

  return { refused, ran, run, adminOperations, failingReads };
}
