/**
 * Bulks that need no model, through the sidecar and directly, by turns. The CPU time needs Linux.
 *
 *   tsx bench/bulk-rates.ts [--images 1000] [--bulks 10] [--clients 2]
 */
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import pLimit from "p-limit";
import { median } from "simple-statistics";
import { drawGarment, garments } from "../sidecar/demo/garments.ts";
import { bulkOf } from "./image-host.ts";
import { count, type Send, setStage, until } from "./stage.ts";

const BULK = 1000;
const ROUNDS = 5;
const INDEX = "rates";
const number = (value: string) => ({ type: "string", default: value }) as const;
const { values: flags } = parseArgs({
  options: { images: number("1000"), bulks: number("10"), clients: number("2") },
});
const [images, bulks, clients] = [Number(flags.images), Number(flags.bulks), Number(flags.clients)];

const stage = await setStage();
// The repair would read every document again, whichever way it came.
const pid = await stage.restart({ LOOKALIKE_REPAIR_SECONDS: "0" });
const photos = await Promise.all(garments().slice(0, 50).map(drawGarment));
const host = createServer(({ url = "" }, response) =>
  response.end(photos[Number(url.slice(1)) % photos.length]),
);
await once(host.listen(stage.imagePort, "127.0.0.1"), "listening");

/** Of the sidecar's main thread. */
const cpuMicroseconds = (): number =>
  Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, "utf8"), 10) / 1000;

async function rate(send: Send, bodies: string[]): Promise<number> {
  const started = performance.now();
  await pLimit(clients).map(bodies, (body) => send("POST", `/${INDEX}/_bulk`, body));
  return (bulks * BULK * 1000) / (performance.now() - started);
}

const bodiesOf = (productAt: (at: number) => object): string[] =>
  Array.from({ length: bulks }, (_, bulk) =>
    bulkOf(
      Array.from({ length: BULK }, (_, at) => productAt(bulk * BULK + at)),
      bulk * BULK,
    ),
  );

async function compare(measure: string, through: string[], direct: string[]): Promise<object> {
  const rounds: { direct: number; through: number; cpu: number }[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const [directly, before] = [await rate(stage.direct, direct), cpuMicroseconds()];
    rounds.push({
      direct: directly,
      through: await rate(stage.through, through),
      cpu: (cpuMicroseconds() - before) / (bulks * BULK),
    });
  }
  const middle = (key: "direct" | "through" | "cpu"): number =>
    Math.round(median(rounds.map((each) => each[key])));
  return {
    measure,
    "direct, a second": middle("direct"),
    "through the sidecar": middle("through"),
    share: `${Math.round((100 * middle("through")) / middle("direct"))}%`,
    "sidecar's CPU, µs a document": middle("cpu"),
  };
}

try {
  await stage.client.admin("PUT", `/_lookalike/profiles/${INDEX}`, {
    indices: [INDEX],
    images: ["image"],
  });
  const bare = (at: number): object => ({
    title: `Cotton shirt with a round neck, style ${at}`,
    brand: `Brand ${at % 97}`,
    price: (at % 500) + 0.99,
    stock: at % 13,
    sizes: ["S", "M", "L"],
  });
  const pictured = (at: number): object => ({
    ...bare(at),
    image: `http://127.0.0.1:${stage.imagePort}/${at % images}`,
  });
  const first = Array.from({ length: images }, (_, at) => pictured(at));
  await stage.through("POST", `/${INDEX}/_bulk?refresh`, bulkOf(first, 0));
  await until(async () => (await count(stage, INDEX, "lookalike.state:ready")) === images);
  const ids = JSON.stringify({ ids: first.map((_, at) => `${at}`) });
  const { docs } = JSON.parse(
    (await stage.direct("POST", `/${INDEX}/_mget?_source_includes=lookalike`, ids)).text,
  );
  const enriched = (at: number): object => ({ ...pictured(at), ...docs[at % images]._source });
  console.table([
    await compare("unchanged images", bodiesOf(pictured), bodiesOf(enriched)),
    await compare("nothing to enrich", bodiesOf(bare), bodiesOf(bare)),
  ]);
} finally {
  await stage.stop();
  host.close().closeAllConnections();
}
