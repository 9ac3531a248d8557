import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { expect, it } from "vitest";
import { Timer } from "../../sidecar/metrics/timer.ts";
import { readAll } from "../../sidecar/proxy/bodies.ts";
import { Exchange } from "../../sidecar/proxy/exchange.ts";
import { createBodyMemory } from "../../sidecar/proxy/memory.ts";
import { createMultiSearchHandler } from "../../sidecar/search/multi-search.ts";

const MB = 2 ** 20;

function requestWith(body) {
  const headers = { "content-type": "application/json" };
  return Object.assign(Readable.from([Buffer.from(body)]), { headers, rawHeaders: [] });
}

it("holds nothing for a search that is rewritten after its multi-search has failed", async () => {
  const shareFor = createBodyMemory(MB);
  const request = requestWith("{}\n{}\n{}\n{}\n");
  const share = shareFor(request);
  let finishLate;
  const rewrites = [
    () => new Promise((resolve) => (finishLate = resolve)),
    () => Promise.reject(new Error("the client left")),
  ];
  const handle = createMultiSearchHandler(() => rewrites.shift()(), undefined);
  const exchange = new Exchange(request, new Readable(), undefined, MB, new Timer());
  await expect(handle(exchange, "products")).rejects.toThrow("the client left");
  share.release();
  finishLate({ body: Buffer.alloc(MB), plans: [] });
  await setImmediate();

  const next = shareFor(requestWith(""));
  expect(() => next.take(MB / 2)).not.toThrow();
});

it("does not wait for the body of a client that has already left", { timeout: 5_000 }, async () => {
  const request = requestWith("{}").on("error", () => {});
  request.destroy(new Error("aborted"));
  await setImmediate();
  await expect(readAll(request)).rejects.toThrow("aborted");
});
