// One shop from its first visit on, so the journeys build on each other. Its cluster has security
// on, and the sidecar has only the privileges that the docs ask for.
import { readFile } from "node:fs/promises";
import { execa } from "execa";
import { afterAll, beforeAll, expect, it } from "vitest";
import { drawGarment, garments, shopperPhoto } from "../../sidecar/demo/garments.ts";
import { startEngine } from "../../sidecar/engine/launcher.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { catalogue, clusteredProfile } from "../integration/support/clusters.ts";
import { root } from "../integration/support/commands.ts";
import { clientFor, idsOf, ndjson, ok } from "../integration/support/http.ts";
import { useShop } from "../integration/support/shop.ts";
import {
  button,
  choose,
  confirm,
  figure,
  panel,
  seriousFindings,
  settled,
  shownProducts,
  signIn,
  useBrowser,
  visit,
} from "./browser.ts";

const password = "pässword";
const authorization = `Basic ${Buffer.from(`owner:${password}`).toString("base64")}`;
const security = {
  roles: {
    sidecar: {
      indices: [{ names: ["goods*", "points"], privileges: ["manage", "read", "index"] }],
    },
  },
  users: { sidecar: { password, roles: ["sidecar"] }, owner: { password, roles: ["superuser"] } },
};
const MARKUP = `<img src=x onerror="throw 1"> %{x} $(id) 'END'`;
const products = garments().filter((_, at) => at % 4 === 0);
const odd = { ...products[7], id: "a/b?c#d %", title: MARKUP };
products[7] = odd;

let engine;
let owner;
let page;
afterAll(() => engine?.stop());
const shop = useShop(
  async () => {
    engine = await startEngine({ cacheDir: readSettings(process.env).cacheDir, security });
    return engine.url;
  },
  {
    LOOKALIKE_UPSTREAM_USERNAME: "sidecar",
    LOOKALIKE_UPSTREAM_PASSWORD: password,
    LOOKALIKE_WATCH_SECONDS: "0",
  },
);
const open = useBrowser();
const api = async (path) => (await ok(shop.admin("GET", `/_lookalike/${path}`))).body;
const latestJob = async () => shop.finished((await api("jobs")).jobs[0].id);
const tagOf = async (id) =>
  (await owner("GET", `/goods/_source/${encodeURIComponent(id)}`)).body.lookalike.color ??
  undefined;

async function signInToCluster() {
  await page.getByLabel("Elasticsearch user").fill("owner");
  await page.getByLabel("Password or API key").fill(password);
  await button(page, "Search").click();
}

beforeAll(async () => {
  owner = clientFor(engine.url, { authorization });
  const lines = [];
  for (const [at, { id, image, ...product }] of products.entries()) {
    const bytes = await drawGarment(product);
    shop.images.answer(shop.images.url(`p${at}`), (_, response) => response.end(bytes));
    lines.push(
      { index: { _id: id } },
      { ...product, page: shop.images.url("page"), media: { main: `p${at}.jpg` } },
    );
  }
  lines.push(
    { index: { _id: "late" } },
    { title: "Not uploaded yet", media: { main: "late.jpg" } },
  );
  await ok(owner("PUT", "/goods_v1", { aliases: { goods: {} } }));
  await ok(owner("PUT", "/payroll"));
  await ok(owner("POST", "/goods/_bulk?refresh", ndjson(...lines)));
  page = await open(`${shop.sidecar.url}/_lookalike/console`);
});

it("lets nobody in without the token", async () => {
  await signIn(page, "Tester", "a guess");
  await page.getByText("That is not this sidecar's token").waitFor();
  expect(await seriousFindings(page)).toEqual([]);
  // The check itself can fail.
  await page.evaluate(() =>
    document.body.append(Object.assign(document.createElement("button"), { id: "mute" })),
  );
  expect(await seriousFindings(page)).toContainEqual(expect.stringMatching(/^button-name/));
  await page.evaluate(() => document.getElementById("mute").remove());
  await signIn(page, "Testér", ` ${shop.sidecar.adminToken} `);
  await page.getByText("No index is set up yet").waitFor();
});

it("has an empty state on every screen", async () => {
  const empty = {
    Jobs: "No jobs yet",
    Changes: "Nothing has been changed",
    Latency: "No such requests",
  };
  for (const screen of [
    "Search",
    "Outfits",
    "Brands",
    "Codebooks",
    "Audits",
    "Thresholds",
    "Failed images",
    "Duplicates",
    ...Object.keys(empty),
  ]) {
    await visit(page, screen);
    expect(await page.locator("#main-content").innerText()).toContain(
      empty[screen] ?? "No index is set up yet",
    );
  }
});

it("shows that it is loading while the sidecar is slow", async () => {
  const held = [];
  await page.route("**/_lookalike/indices*", (route) => held.push(route));
  await page.getByRole("menuitem", { name: "Set-up" }).click();
  await page.getByRole("progressbar", { name: "Loading" }).first().waitFor();
  await expect.poll(() => held).toHaveLength(1);
  await held[0].continue();
  await page.unrouteAll();
  await button(page, "Choose goods").waitFor();
});

it("goes from set-up to a first search", async () => {
  await visit(page, "Set-up");
  expect(await page.locator("tbody b").allInnerTexts()).toEqual(["goods", "goods_v1"]);
  await button(page, "Choose goods").click();

  await page.getByRole("checkbox", { name: "page" }).uncheck();
  await page.getByRole("checkbox", { name: "media.main" }).check();
  await page.getByLabel("URL template").fill(`http://${shop.images.host}/{value}`);
  await page.getByAltText("An example from media.main").first().waitFor();
  await page.getByText("The file is an HTML page").last().waitFor();
  expect(await seriousFindings(page)).toEqual([]);
  await button(page, "Create the profile").click();

  await page.getByLabel("No: it sets no version_type").check();
  await button(page, "Start the backfill").click();
  await page.getByText(`${products.length} products can now be found by photo`).waitFor();
  expect(await seriousFindings(page)).toEqual([]);
  expect(await api("profiles/goods")).toMatchObject({
    indices: ["goods", "goods_v*"],
    images: ["media.main"],
    fields: { title: "title", color: "colour" },
  });

  await page.getByRole("link", { name: "Try a search" }).click();
  await signInToCluster();
  const buffer = await shopperPhoto(await drawGarment(odd));
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "photo.jpg", mimeType: "image/jpeg", buffer });
  // The products from before the search stay on the page until its hits come.
  await expect
    .poll(() => shownProducts(panel(page, "Lookalikes")))
    .toEqual([odd.id, ...Array(23).fill(expect.any(String))]);
  expect(await page.getByText(MARKUP, { exact: true }).count()).toBe(1);
});

it("narrows a search, compares it with an exact one, and copies a request that works", async () => {
  await button(page, "Crop").click();
  await page.getByLabel("Filter").fill(`price:>15 AND NOT title:"$(touch x) 'END'"`);
  await page.getByRole("group", { name: "Colors" }).getByRole("button", { name: /^red/ }).click();
  await choose(page, "Compare with", "Exact");
  await panel(page, "Exact")
    .getByText(/Plan: exact.*the same hits/)
    .waitFor();
  await expect
    .poll(async () => {
      await button(page, "Copy as curl").click();
      return page.evaluate(() => navigator.clipboard.readText());
    })
    .toContain('"crop"');
  await settled(page);
  expect(await seriousFindings(page)).toEqual([]);

  const command = await page.evaluate(() => navigator.clipboard.readText());
  expect(command).toContain("/goods/_search");
  expect(command).not.toContain(authorization.slice(6));
  const { stdout } = await execa("sh", {
    input: command,
    env: { CLUSTER_AUTHORIZATION: authorization },
  });
  const ids = idsOf({ body: JSON.parse(stdout) });
  await expect.poll(() => shownProducts(panel(page, "As served"))).toEqual(ids);
  expect(new Set(await Promise.all(ids.map(tagOf)))).toEqual(new Set(["red"]));

  await panel(page, "As served").getByRole("button").first().press("Enter");
  await page.getByText(ids[0], { exact: true }).waitFor();
  await expect
    .poll(async () => (await shownProducts(panel(page, "As served"))).sort())
    .toEqual(ids.slice(1).sort());
});

it("takes a pasted link, and says why one cannot be used", async () => {
  await choose(page, "Compare with", "Nothing");
  await page.evaluate((link) => navigator.clipboard.writeText(link), shop.images.url("absent"));
  await page.locator("h1").click();
  await page.keyboard.press("ControlOrMeta+V");
  await page.getByRole("alert").getByText("answered HTTP 404").waitFor();
});

it("groups failed images, and retries them", async () => {
  await visit(page, "Failed images");
  const row = page.getByRole("row", { name: /HTTP 404/ });
  expect(await row.innerText()).toContain(shop.images.host);
  shop.images.answer(shop.images.url("late"), (_, response) =>
    response.end(shop.images.drawings[1]),
  );
  await confirm(page, button(row, "Retry"), "Start");
  await page.getByText("No image has failed").waitFor();
});

it("changes the color threshold by keyboard, and the products that it named lose their tags", async () => {
  const tagged = async () => (await api("profiles/goods/status")).indices[0].tagged;
  const before = await tagged();
  await visit(page, "Thresholds");
  const section = panel(page, "Color threshold");
  await section.getByRole("slider").focus();
  for (const key of ["PageUp", "PageUp", "ArrowRight"]) await page.keyboard.press(key);
  const [lost] = (await section.getByText(/would lose their tag/).innerText()).match(/\d+/);
  await settled(page);
  const named = await shownProducts(section);
  const threshold = Number(await figure(section, "Threshold"));
  expect(named.length).toBeGreaterThan(0);
  expect(await seriousFindings(page)).toEqual([]);

  await button(page, "Save the threshold").click();
  await expect.poll(tagged).toBe(before - Number(lost));
  expect((await api("profiles/goods")).color_threshold).toBe(threshold);
  expect(await Promise.all(named.map(tagOf))).toEqual(named.map(() => undefined));
});

it("corrects tags by keyboard, and takes a correction back", async () => {
  const queue = page.getByRole("group", { name: "Correction queue" });
  const seen = [];
  await queue.focus();
  for (const key of ["y", "ArrowRight", "o"]) {
    await expect
      .poll(async () => (await shownProducts(queue)).filter((id) => !seen.includes(id)))
      .toHaveLength(1);
    seen.push(...(await shownProducts(queue)));
    await page.keyboard.press(key);
  }
  await expect.poll(() => Promise.all(seen.map(tagOf))).toEqual(["yellow", undefined, "orange"]);
  await page.keyboard.press("ArrowLeft");
  await expect.poll(() => Promise.all(seen.map(tagOf))).toEqual(["yellow", undefined, undefined]);
  expect(await shownProducts(queue)).toEqual([seen[2]]);

  await visit(page, "Jobs");
  await visit(page, "Thresholds");
  await expect.poll(() => shownProducts(queue)).toEqual([seen[1]]);
});

it("trains a codebook, switches to it, rolls back, and exports and imports it", async () => {
  const states = async () =>
    (await api("profiles/goods/codebooks")).codebooks.map(({ k, state }) => `${k} ${state}`);
  await visit(page, "Codebooks");
  await button(page, "Train").click();
  await page.getByLabel("Cells in each").fill("0");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").getByRole("alert").getByText("[k]").waitFor();
  expect(await seriousFindings(page)).toEqual([]);
  await page.getByLabel("Cells in each").fill("4");
  await page.keyboard.press("Enter");

  const row = page.getByRole("row", { name: /1 × 4/ });
  await confirm(page, button(row, "Switch"), "Switch");
  await row.getByText("active").waitFor();
  expect(await states()).toEqual(["4 active", "512 standby"]);
  await row.getByText("100%").waitFor();
  await expect.poll(() => shownProducts(page)).toHaveLength(10);

  await confirm(page, button(page, "Roll back"), "Roll back");
  await row.getByText("standby").waitFor();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(row, "Export").click(),
  ]);
  const buffer = await readFile(await download.path());
  await confirm(page, button(row, "Retire"), "Retire");
  await confirm(page, button(row, "Delete"), "Delete");
  expect(await states()).toEqual(["512 active"]);
  await button(page, "Import").click();
  await page
    .getByLabel("Codebook file")
    .setInputFiles({ name: "codebook.json", mimeType: "application/json", buffer });
  await button(page.getByRole("dialog"), "Import").click();
  await expect.poll(states).toEqual(["4 stored", "512 active"]);
});

it("changes the model, searches the new one by text, and rolls back", async () => {
  const activeFamily = async () => (await api("profiles/goods/models")).active.family;
  await visit(page, "Models");
  await button(page, "Try another model").click();
  await page.getByRole("combobox", { name: "Model" }).fill(`${root}tests/fixtures/models/clip`);
  await button(page.getByRole("dialog"), "Start").click();
  await confirm(page, button(page, "Compare"), "Start");
  await page.getByText("The two agree on").waitFor();
  expect(await figure(panel(page, "On standby"), "Products")).toBe(`${products.length + 1}`);
  expect(await seriousFindings(page)).toEqual([]);
  await confirm(page, button(page, "Switch"), "Switch");
  expect(await activeFamily()).toBe("clip");

  await visit(page, "Search");
  await page.getByLabel("Or a link, or a description").fill("a red dress");
  await page.keyboard.press("Enter");
  const query = { lookalike: { text: "a red dress" } };
  const ids = idsOf(
    await shop.call("POST", "/goods/_search", { size: 24, query }, { authorization }),
  );
  await expect.poll(() => shownProducts(panel(page, "Lookalikes"))).toEqual(ids);

  await visit(page, "Models");
  await confirm(page, button(page, "Roll back"), "Roll back");
  expect(await activeFamily()).toBe("dinov2");
  await confirm(page, button(page, "Retire"), "Retire");
  await page.getByText("No model is on standby").waitFor();
});

it("applies the plan of a point on the Pareto chart", async () => {
  await shop.profile("points", clusteredProfile);
  const lines = catalogue(2_000).flatMap(({ id, ...product }) => [{ index: { _id: id } }, product]);
  await ok(shop.call("POST", "/points/_bulk?refresh", ndjson(...lines), { authorization }));
  await shop.runJob({
    type: "train_codebook",
    profile: "points",
    k: 32,
    seed: 1,
    activate: true,
    always_probe: true,
  });
  const [{ id }] = (await api("profiles/points/tunings")).reports;
  const { points, plan: chosen } = await api(`profiles/points/tunings/${id}`);

  await page.reload();
  await choose(page, "Profile", "points");
  await visit(page, "Codebooks");
  const [{ plan }] = points
    .filter(
      (point) =>
        point.plan &&
        (point.plan.share !== chosen.share || point.plan.oversample !== chosen.oversample),
    )
    .sort((a, b) => b.precision.mean - a.precision.mean);
  const dots = page
    .getByRole("figure", { name: "Precision against time" })
    .locator(".recharts-scatter-symbol path");
  await dots.first().waitFor();
  const drawn = [false, true].flatMap((best) => points.filter(({ frontier }) => frontier === best));
  // Dots may overlap, so the click goes to the element and not to a place.
  await dots.nth(drawn.findIndex((point) => point.plan === plan)).dispatchEvent("click");
  await button(page.getByRole("dialog"), "Apply").click();
  await expect
    .poll(async () => (await api("profiles/points/precision")).indices[0].plan)
    .toMatchObject(plan);
});

it("runs an audit, shows its precision, and saves a schedule", async () => {
  await visit(page, "Audits");
  await page.getByText("No audit yet").waitFor();
  await confirm(page, button(page, "Run an audit"), "Start");
  const { result } = await latestJob();
  await page.getByText("Worst queries").waitFor();
  expect(Number(await figure(page, "Precision@100"))).toBeCloseTo(result.precision, 3);
  await settled(page);
  expect(await seriousFindings(page)).toEqual([]);

  await button(page, "Schedule").click();
  await page.getByLabel("Hours between audits").fill("6");
  await page.keyboard.press("Enter");
  await page.getByText("every 6 h").waitFor();
  expect((await api("profiles/points")).audits.every_hours).toBe(6);
});

it("edits a profile, and keeps to it whatever another tab chooses", async () => {
  const other = await page.context().newPage();
  await other.goto(`${shop.sidecar.url}/_lookalike/console/`);
  await other.getByRole("heading", { name: "Sign in" }).waitFor();
  await other.goto(`${shop.sidecar.url}/_lookalike/console/#token=${shop.sidecar.adminToken}`);
  await choose(other, "Profile", "goods");
  await other.close();
  expect(await page.getByRole("combobox", { name: "Profile" }).innerText()).toBe("Profile: points");

  const before = await api("profiles/goods");
  await visit(page, "Overview");
  await button(panel(page, "goods"), "Edit").click();
  await page.getByLabel("Description field").fill("pattern");
  await page.keyboard.press("Enter");
  await expect
    .poll(() => api("profiles/goods"))
    .toEqual({ ...before, fields: { ...before.fields, description: "pattern" } });
});

it("cancels a job, and logs who did", async () => {
  const id = await shop.startJob({ type: "backfill", profile: "points", max_per_second: 1 });
  await visit(page, "Jobs");
  await button(page, "Cancel").click();
  expect((await shop.finished(id)).state).toBe("cancelled");
  await visit(page, "Changes");
  await page.getByRole("row", { name: /Testér.*Cancelled the job backfill/ }).waitFor();
});

it("shows the read-only token only figures, and offers it no change", async () => {
  const reader = await open(`${shop.sidecar.url}/_lookalike/console/`);
  await signIn(reader, "Dashboard", shop.sidecar.readToken);
  for (const screen of ["Latency", "Jobs", "Overview"]) {
    await visit(reader, screen);
    expect(await reader.getByRole("alert").count()).toBe(0);
  }
  expect(await reader.getByRole("menuitem").count()).toBe(3);
  expect(await figure(panel(reader, "points"), "Products ready")).toBe("2,000");
  expect(
    await reader
      .locator("#main-content")
      .getByRole("link")
      .or(reader.locator("#main-content").getByRole("button"))
      .count(),
  ).toBe(0);
});

it("says on each screen that the cluster is down, and asks again for a token that has changed", async () => {
  await engine.stop();
  await page.reload();
  for (const screen of ["Overview", "Search", "Codebooks", "Failed images", "Set-up"]) {
    await visit(page, screen);
    expect(await page.locator("#main-content").getByRole("alert").first().innerText()).toMatch(
      /sidecar could not.*Try again/s,
    );
  }
  expect(await seriousFindings(page)).toEqual([]);
  await shop.start({
    LOOKALIKE_PORT: new URL(shop.sidecar.url).port,
    LOOKALIKE_ADMIN_TOKEN: "another",
  });
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
});
