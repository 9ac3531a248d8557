// @ts-check
// A shop's own server. It alone talks to the sidecar, and it alone holds the cluster's credentials.
//   node examples/shop/server.mjs
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { errors } from "@elastic/elasticsearch";
import { findCompanions, findProducts, SIDECAR } from "./searches.mjs";

const MAX_PHOTO_BYTES = 15 * 1024 * 1024;
const IMAGE_TIMEOUT_MS = 10_000;
/** Where the sidecar keeps imported images, such as the demo's. A shop's own have their URLs. */
const IMPORTED_IMAGE = /^\/_lookalike\/images\/[0-9a-f]{64}$/;
const FILES = new Map([
  ["/", ["index.html", "text/html; charset=utf-8"]],
  ["/shop.js", ["shop.js", "text/javascript"]],
  ["/shop.css", ["shop.css", "text/css"]],
]);
/** The cluster's own words may name its nodes and indices, so the page gets these. */
const EXCUSES = new Map([
  ["lookalike_image_unreadable", "That file is not a photo that we can read."],
  ["lookalike_image_too_large", "That photo is too large."],
  ["lookalike_not_trained", "There are no suggestions yet."],
]);

/** @typedef {{ status: number, type: string, body: string | Buffer }} Reply */
/** @type {(value: unknown, status?: number) => Reply} */
const json = (value, status = 200) => ({
  status,
  type: "application/json",
  body: JSON.stringify(value),
});

/** @type {(request: import("node:http").IncomingMessage) => Promise<Reply>} */
async function answer(request) {
  const { pathname, searchParams } = new URL(request.url ?? "/", "http://localhost");
  const id = searchParams.get("id");
  const [file, type = ""] = FILES.get(pathname) ?? [];
  if (file) return { status: 200, type, body: await readFile(new URL(file, import.meta.url)) };

  if (pathname === "/api/search") {
    // Node reads no more than the stated length, and a body of unstated length is refused too.
    if (!(Number(request.headers["content-length"]) <= MAX_PHOTO_BYTES))
      return json({ error: EXCUSES.get("lookalike_image_too_large") }, 413);
    const [words, color] = [searchParams.get("words"), searchParams.get("color")];
    return json(await findProducts({ photo: await buffer(request), like: id, words, color }));
  }
  if (pathname === "/api/goes-with" && id) return json(await findCompanions(id));
  if (IMPORTED_IMAGE.test(pathname)) {
    const signal = AbortSignal.timeout(IMAGE_TIMEOUT_MS);
    const image = await fetch(new URL(pathname, SIDECAR), { signal });
    const body = Buffer.from(await image.arrayBuffer());
    if (image.ok) return { status: 200, type: image.headers.get("content-type") ?? "", body };
  }
  return json({ error: "There is no such page." }, 404);
}

/** @type {(error: unknown) => Reply} */
function apologise(error) {
  const excuse = error instanceof errors.ResponseError && EXCUSES.get(error.body?.error?.type);
  if (excuse) return json({ error: excuse }, 400);
  console.error(String(error));
  return json({ error: "The search failed. Please try again." }, 502);
}

const server = createServer(async (request, response) => {
  const { status, type, body } = await answer(request).catch(apologise);
  response.writeHead(status, {
    "Content-Type": type,
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: https: http:",
    "X-Content-Type-Options": "nosniff",
  });
  response.end(body);
});
server.listen(Number(process.env.PORT ?? 3000), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`The shop is on http://127.0.0.1:${port}`);
});
