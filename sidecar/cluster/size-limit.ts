import type { Client } from "@elastic/elasticsearch";
import { createRecentCache } from "../recent-cache.ts";

const LIFE_MS = 60_000;
/** The default of `http.max_content_length`. */
const DEFAULT_BYTES = 100 * 1024 * 1024;

/**
 * The largest request that every node takes. Reading it needs the `monitor` privilege; without
 * that it is the cluster's default, or the sidecar's own limit where an admin has set it lower.
 */
export function createSizeLimit(client: Client, ownLimit: number): () => Promise<number> {
  const limits = createRecentCache<number>(() => LIFE_MS);

  async function read(): Promise<number> {
    const filter_path = "nodes.*.http.max_content_length_in_bytes";
    const { nodes } = await client.nodes.info(
      { metric: "http", filter_path },
      { requestTimeout: 2_000 },
    );
    return Math.min(
      ...Object.values(nodes).map(({ http }) => http?.max_content_length_in_bytes ?? Infinity),
    );
  }

  return () => limits.get("", () => read().catch(() => Math.min(DEFAULT_BYTES, ownLimit)));
}
