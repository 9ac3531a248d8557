import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { drawGarment, garments } from "../../sidecar/demo/garments.ts";
import { readDataSet, spread } from "../data-set.ts";

export interface PhotoHost {
  host: string;
  files: Buffer[];
  /** One that has never been given out, so the sidecar has to fetch and embed it. */
  newUrl(): string;
  /** The position in `files` of what the URL shows. */
  pictureAt(url: string): number;
  /** Accepts requests and answers none, until the returned function is called. */
  stall(): () => void;
  /** How many requests have met a stall. */
  stalled(): number;
  close(): void;
}

/** `count` photos of the data set in `folder`, or else drawn garments. */
export async function startPhotoHost(count: number, folder?: string): Promise<PhotoHost> {
  const files = await Promise.all(
    folder
      ? spread(readDataSet(folder), count).map(({ file }) => readFile(file))
      : spread(garments(), count).map(drawGarment),
  );
  const pictureAt = (url: string): number => Number(url.split("/").at(-1)) % files.length;
  let gate: Promise<void> | undefined;
  let [given, stalled] = [0, 0];
  const server = createServer(async ({ url = "" }, response) => {
    if (gate) stalled++;
    await gate;
    const file = files[pictureAt(url)];
    response.writeHead(file ? 200 : 404).end(file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;

  function stall(): () => void {
    let open = (): void => {};
    gate = new Promise((resolve) => {
      open = resolve;
    });
    return () => {
      gate = undefined;
      open();
    };
  }

  return {
    host,
    files,
    newUrl: () => `http://${host}/${given++}`,
    pictureAt,
    stall,
    stalled: () => stalled,
    close: () => server.close().closeAllConnections(),
  };
}
