import { once } from "node:events";
import { createServer } from "node:http";
import { drawGarment, garments } from "../../../sidecar/demo/garments.ts";

/** Garments of different shapes, so that no two are easily confused. */
export const wardrobe = garments().filter((_, at) => at % 31 === 0);

/** Serves garment `n` at /n.jpg, whatever the query, and a few things that are not images. */
export async function startImageHost() {
  const drawings = await Promise.all(wardrobe.map(drawGarment));
  const files = new Map([
    ...drawings.map((bytes, n) => [`${n}.jpg`, bytes]),
    ["half.jpg", drawings[0].subarray(0, 2000)],
    ["page.jpg", "<!doctype html><title>Sign in</title>"],
  ]);
  const fetched = [];
  const gates = new Map();
  const handlers = new Map();
  const server = createServer(async (request, response) => {
    fetched.push(request.url);
    await (gates.get(request.url) ?? gates.get("*"));
    if (handlers.has(request.url)) return handlers.get(request.url)(request, response);
    const file = files.get(request.url.split("?")[0].split("/").at(-1));
    response.writeHead(file ? 200 : 404).end(file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  const pathOf = (url) => url.replace(`http://${host}`, "");
  return {
    host,
    drawings,
    fetched,
    url: (name, query = "") => `http://${host}/${name}.jpg${query && `?${query}`}`,
    fetchesOf: (part) => fetched.filter((path) => path.includes(pathOf(part))).length,
    answer: (url, handler) => handlers.set(pathOf(url), handler),
    /** Keeps an image, or with "*" all, from being served until the returned function is called. */
    hold(url) {
      let release;
      const gate = new Promise((resolve) => {
        release = resolve;
      });
      gates.set(pathOf(url), gate);
      return release;
    },
    close: () => server.close().closeAllConnections(),
  };
}
