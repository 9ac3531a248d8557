import { importCatalogue } from "../sidecar/cli/import.ts";
import { readDataSet } from "./data-set.ts";
import { bulkOf, serveImages } from "./image-host.ts";
import { count, INDEX, type Stage, secondsFor, until } from "./stage.ts";

const IMAGES_BY_URL = 960;

/** From the first request until no product is pending. */
async function rate(
  stage: Stage,
  measure: string,
  index: string,
  write: () => Promise<unknown>,
): Promise<object> {
  const seconds = await secondsFor(async () => {
    await write();
    await until(async () => (await count(stage, index, "lookalike.state:pending")) === 0);
  });
  const products = await count(stage, index, "*:*");
  const ready = await count(stage, index, "lookalike.state:ready");
  return { measure, products, ready, "a second": Number((products / seconds).toFixed(1)) };
}

export const importRate = (stage: Stage, path: string): Promise<object> =>
  rate(stage, "lookalike import, local files", INDEX, () =>
    importCatalogue({ client: stage.client, path, index: INDEX }),
  );

/** One bulk whose images are fetched over HTTP, then the same products at new prices. Each round has URLs of its own. */
export async function bulkRates(stage: Stage, folder: string, round = 0): Promise<object[]> {
  const host = await serveImages(readDataSet(folder), stage.imagePort);
  const index = `bench-urls-${round}`;
  await stage.client.admin("PUT", `/_lookalike/profiles/${index}`, {
    indices: [index],
    images: ["image"],
  });
  const send = (price: number): Promise<unknown> => {
    const products = Array.from({ length: IMAGES_BY_URL }, (_, at) => ({
      price,
      image: host.urlOf(round * IMAGES_BY_URL + at),
    }));
    return stage.through("POST", `/${index}/_bulk?refresh`, bulkOf(products, 0));
  };
  const rates = [
    await rate(stage, "one bulk, images by URL", index, () => send(1)),
    await rate(stage, "the same bulk at new prices", index, () => send(2)),
  ];
  host.close();
  return rates;
}
