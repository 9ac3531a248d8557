import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { Item } from "./data-set.ts";

export interface ImageHost {
  /** Any number is a URL of its own. The items' files come round again. */
  urlOf(at: number): string;
  fetches(): number;
  close(): void;
}

export async function serveImages(items: Item[], port: number): Promise<ImageHost> {
  const files = items.map(({ file }) => readFileSync(file));
  let fetches = 0;
  const server = createServer(({ url = "" }, response) => {
    fetches++;
    response.end(files[Number(url.slice(1)) % files.length]);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    urlOf: (at) => `http://127.0.0.1:${port}/${at}`,
    fetches: () => fetches,
    close: () => server.close().closeAllConnections(),
  };
}

export const bulkOf = (products: object[], firstId: number): string =>
  products
    .map((product, at) => `{"index":{"_id":"${firstId + at}"}}\n${JSON.stringify(product)}\n`)
    .join("");
