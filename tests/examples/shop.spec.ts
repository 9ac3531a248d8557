import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { button, panel, seriousFindings, useBrowser } from "../console/browser.ts";
import { serving } from "../integration/support/commands.ts";
import { demo, run } from "./support.ts";

const open = useBrowser();
let server;
let url;
beforeAll(async () => {
  server = run({ reject: false })`node examples/shop/server.mjs`;
  [url] = (await serving(server, /The shop is on \S+\n/)).match(/http\S+/);
});
afterAll(() => void server.kill());

/** The products of a section whose photos have loaded. */
const titlesIn = (page, section) =>
  panel(page, section)
    .locator("li")
    .evaluateAll((cards) =>
      cards
        .filter((card) => card.querySelector("img").naturalWidth > 0)
        .map((card) => card.querySelector("strong").textContent),
    );
const upload = (page, file) => page.getByLabel("Search by photo").setInputFiles(file);

async function searchFor(page, words) {
  await page.getByLabel("Words").fill(words);
  await page.keyboard.press("Enter");
}

it("finds an uploaded photo, narrows by color, and shows what goes with a hit", async () => {
  const page = await open(url);
  const alike = () => titlesIn(page, "Looks like it");
  await expect.poll(() => titlesIn(page, "Products")).toHaveLength(24);

  await upload(page, "examples/photos/shopper.jpg");
  await expect.poll(async () => (await alike())[0]).toBe("Red floral dress");

  const blue = button(page, /^blue \d+$/);
  const count = Number((await blue.innerText()).split(" ")[1]);
  await blue.click();
  await expect.poll(alike).toEqual(Array(count).fill(expect.stringMatching(/^Blue /)));

  await button(page, /^Blue floral dress/).click();
  await expect.poll(() => titlesIn(page, "Goes with")).toHaveLength(6);
  expect((await titlesIn(page, "Goes with")).join()).not.toContain("dress");
  await expect.poll(alike).toHaveLength(24);
  expect(await alike()).not.toContain("Blue floral dress");
  expect(await seriousFindings(page)).toEqual([]);
});

it.each([
  ["not a photo", Buffer.from("a shopping list")],
  ["too large", Buffer.alloc(16 * 1024 * 1024)],
])("says that a file is %s", async (cause, buffer) => {
  const page = await open(url);
  await upload(page, { name: "photo.jpg", mimeType: "image/jpeg", buffer });
  await expect.poll(() => panel(page, "Looks like it").innerText()).toContain(cause);
});

it("keeps a title as text, and a product's other fields on the server", async () => {
  const title = '<b>Marked</b> <img src="x"> & "up"';
  const product = `${demo.url}/demo/_doc/marked?refresh`;
  const { _source } = await (await fetch(`${demo.url}/demo/_doc/red-floral-dress`)).json();
  await fetch(product, {
    method: "PUT",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ title, image: _source.image, supplier: "confidential" }),
  });
  onTestFinished(() => fetch(product, { method: "DELETE" }));
  const page = await open(url);

  const reply = page.waitForResponse(/words=marked/);
  await searchFor(page, 'marked "(');

  await expect.poll(() => titlesIn(page, "Products")).toEqual([title]);
  expect(await (await reply).text()).not.toContain("confidential");
});

it("passes on nothing but images to the sidecar", async () => {
  for (const path of ["demo/_search", "_lookalike/health", "_lookalike/images/..%2Fhealth"])
    expect((await fetch(`${url}/${path}`)).status).toBe(404);
});
