import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, inject, it, onTestFinished } from "vitest";
import { drawGarment, shopperPhoto } from "../../sidecar/demo/garments.ts";
import { commandIn, serving } from "./support/commands.ts";
import { VERSIONS } from "./support/engines.ts";
import { clientFor } from "./support/http.ts";
import { wardrobe } from "./support/image-host.ts";

const folder = mkdtempSync(join(tmpdir(), "lookalike-test-"));
const upstream = inject("engines")[VERSIONS[0]];
const lookalike = commandIn(folder);

let server;
let url;

beforeAll(async () => {
  for (const n of [0, 1, 2])
    writeFileSync(join(folder, `${n}.jpg`), await drawGarment(wardrobe[n]));
  writeFileSync(
    join(folder, "query.jpeg"),
    await shopperPhoto(readFileSync(join(folder, "1.jpg"))),
  );
  writeFileSync(join(folder, ".env"), `LOOKALIKE_UPSTREAM=${upstream}\nLOOKALIKE_DATA_DIR=data\n`);
  server = lookalike(["serve", "--port", "0"]);
  url = (await serving(server, /admin token/)).match(/listening on (\S+),/)[1];
});
afterAll(() => {
  server.kill();
  return server.then(() => rmSync(folder, { recursive: true }));
});

it("imports a CSV with local photos, reports the bad ones, and searches with a filter", async () => {
  writeFileSync(join(folder, "notes.txt"), "not a photo");
  const rows = [
    "SKU;Name;Price;Image",
    "007;First;20;0.jpg",
    "008;Second;19.99;1.jpg",
    "009;Third;5;2.jpg",
    "010;Fourth;5;notes.txt",
  ];
  writeFileSync(join(folder, "shop.csv"), rows.join("\r\n"));
  const imported = await lookalike([
    "import",
    "shop.csv",
    "--index",
    "cli",
    "--url",
    url,
    "--json",
  ]);
  expect(imported.exitCode).toBe(1);
  expect(JSON.parse(imported.stdout)).toMatchObject({
    indexed: 4,
    failedImages: 1,
    failures: [
      { cause: expect.stringMatching(/not in a known image format/), examples: [{ id: "010" }] },
    ],
  });

  const found = await lookalike([
    "search",
    "query.jpeg",
    "--index",
    "cli",
    "--url",
    url,
    "--filter",
    "price:>19.5",
    "--json",
  ]);
  const hits = JSON.parse(found.stdout);
  expect(hits.map(({ id, title }) => [id, title])).toEqual([
    ["008", "Second"],
    ["007", "First"],
  ]);
  const stored = await clientFor(url)("GET", hits[0].source.image);
  expect(stored.headers["content-type"]).toBe("image/jpeg");
  expect(stored.bytes).toEqual(readFileSync(join(folder, "1.jpg")));
});

it("makes no profile that lacks a mistyped image field", async () => {
  const fields = ["--image-field", "Image", "--image-field", "Galery"];
  const { exitCode, stderr } = await lookalike([
    "import",
    "shop.csv",
    "--index",
    "cli-typo",
    "--url",
    url,
    ...fields,
  ]);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/image in Galery.*sku, name/)]);
});

it("says in one line why a command cannot work", async () => {
  const search = await lookalike(["search", "query.jpeg", "--index", "cli-absent", "--url", url]);
  expect([search.exitCode, search.stderr]).toEqual([
    2,
    expect.stringMatching(/^no profile covers \[cli-absent\].*$/),
  ]);
  const second = await lookalike(["serve", "--port", new URL(url).port, "--data-dir", "other"]);
  expect([second.exitCode, second.stderr]).toEqual([
    2,
    expect.stringMatching(/^cannot listen.*EADDRINUSE.*$/),
  ]);
});

it("keeps its admin token from other users, and stops cleanly on SIGTERM", async () => {
  expect(statSync(join(folder, "data/admin-token")).mode & 0o777).toBe(0o600);
  server.kill("SIGTERM");
  expect((await server).exitCode).toBe(0);
});

it("runs the demo on the user's cluster and catalogue, and takes its index away again", async () => {
  const rows = ["Größe;Bild", "1,5;0.jpg", "2,5;1.jpg", "3;2.jpg", "4;query.jpeg"];
  writeFileSync(join(folder, "laden.csv"), rows.join("\r\n"), "latin1");
  const reading = ["--encoding", "windows-1252", "--decimal-mark", ",", "--image-field", "bild"];
  const demo = lookalike(["demo", "--catalog", "laden.csv", ...reading], {
    LOOKALIKE_UPSTREAM: upstream,
  });
  onTestFinished(() => void demo.kill());
  const [, index] = (await serving(demo, /Ctrl-C stops everything/)).match(/--index (\S+)/);
  const direct = clientFor(upstream);
  expect((await direct("GET", `/${index}/_count?q=lookalike.state:ready`)).body.count).toBe(4);
  demo.kill("SIGINT");
  expect((await demo).exitCode).toBe(0);
  expect((await direct("HEAD", `/${index}`)).status).toBe(404);
}, 120_000);
