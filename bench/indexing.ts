import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { importCatalogue } from "../sidecar/cli/import.ts";
import { readDataSet } from "./data-set.ts";
import { INDEX, type Stage } from "./stage.ts";

const IMAGES_BY_URL = 960;

export interface Rate {
  measure: string;
  products: number;
  ready: number;
  "a second": number;
}

async function rate(
  stage: Stage,
  measure: string,
  index: string,
  write: () => Promise<unknown>,
): Promise<Rate> {
  const started = performance.now();
  await write();
  const seconds = (performance.now() - started) / 1000;
  const count = async (query: string): Promise<number> =>
    JSON.parse((await stage.direct("GET", `/${index}/_count?q=${query}`)).text).count;
  const products = await count("*:*");
  const ready = await count("lookalike.state:ready");
  return { measure, products, ready, "a second": Number((products / seconds).toFixed(1)) };
}

export const importRate = (stage: Stage, path: string): Promise<Rate> =>
  rate(stage, "lookalike import, local files", INDEX, () =>
    importCatalogue({ client: stage.client, path, index: INDEX }),
  );

/** One bulk whose images are fetched over HTTP, then the same products at new prices. */
export async function bulkRates(stage: Stage, folder: string): Promise<Rate[]> {
  const files = readDataSet(folder).map(({ file }) => readFileSync(file));
  const server = createServer(({ url = "" }, response) =>
    response.end(files[Number(url.slice(1)) % files.length]),
  );
  await once(server.listen(stage.imagePort, "127.0.0.1"), "listening");
  const index = "bench-urls";
  await stage.client.admin("PUT", `/_lookalike/profiles/${index}`, {
    indices: [index],
    images: ["image"],
  });

  const send = (price: number): Promise<unknown> => {
    const lines = Array.from({ length: IMAGES_BY_URL }, (_, at) => {
      const product = { price, image: `http://127.0.0.1:${stage.imagePort}/${at}` };
      return `{"index":{"_id":"${at}"}}\n${JSON.stringify(product)}\n`;
    });
    return stage.through("POST", `/${index}/_bulk?refresh`, lines.join(""));
  };
  const rates = [
    await rate(stage, "one bulk, images by URL", index, () => send(1)),
    await rate(stage, "the same bulk at new prices", index, () => send(2)),
  ];
  server.close().closeAllConnections();
  return rates;
}
