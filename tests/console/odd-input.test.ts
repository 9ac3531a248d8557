import { afterAll, beforeAll, expect, it } from "vitest";
import { startEngine } from "../../sidecar/engine/launcher.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { ok } from "../integration/support/http.ts";
import { useShop } from "../integration/support/shop.ts";
import { button, choose, settled, signIn, useBrowser, visit } from "./browser.ts";

let engine;
let page;
afterAll(() => engine?.stop());
const shop = useShop(async () => {
  engine = await startEngine({ cacheDir: readSettings(process.env).cacheDir, shortLived: true });
  return engine.url;
});
const open = useBrowser();

beforeAll(async () => {
  await shop.profile("goods", { images: ["image"] });
  for (const index of ["goods", "other"])
    await ok(shop.call("PUT", `/${index}/_doc/1?refresh`, { image: shop.images.url(0) }));
  page = await open(`${shop.sidecar.url}/_lookalike/console/`);
  await signIn(page, "Tester", shop.sidecar.adminToken);
  await settled(page);
});

it("reads a file of outfits in the encoding that is chosen", async () => {
  const rows = Array.from({ length: 120 }, (_, at) => `été-${at};hiver-${at}`);
  const buffer = Buffer.from(["item_1;item_2", ...rows].join("\r\n"), "latin1");
  await visit(page, "Outfits");
  await button(page, "Upload outfits").click();
  await page
    .getByLabel("File of outfits")
    .setInputFiles({ name: "looks.csv", mimeType: "text/csv", buffer });
  const dialog = page.getByRole("dialog");
  await button(dialog, "Start").click();
  await dialog.getByText("line 2 is not utf-8 text").waitFor();

  await choose(page, "Encoding", "Western European (Windows-1252)");
  const reply = page.waitForResponse(/outfits\/upload/);
  await button(dialog, "Start").click();
  expect(await (await reply).json()).toMatchObject({ outfits: 120, lines_left_out: 0 });
  await dialog.waitFor({ state: "hidden" });
});

it("sends no name that a URL would resolve to another route", async () => {
  await visit(page, "Set-up");
  await button(page, "Choose other").click();
  await page.getByLabel("Profile name").fill("..");
  const methods = new Set();
  page.on("request", (request) => methods.add(request.method()));
  await page.keyboard.press("Enter");
  await page.getByText('".." cannot be a name or an id').waitFor();
  expect(methods).not.toContain("PUT");
});
