import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, it } from "vitest";
import { figure, signIn, useBrowser } from "../console/browser.ts";
import { serving } from "../integration/support/commands.ts";
import { commandIn, NEWEST, programOf } from "./installs.ts";

const demo = inject("demo");
const installs = inject("installs");
const open = useBrowser();

describe("the installed demo", () => {
  it("opens its console", async () => {
    const page = await open(demo.console);
    await expect.poll(() => figure(page, "Products ready")).toBe("725");
  });

  it("finishes every job, most of which start programs of their own", async () => {
    const headers = { authorization: `Bearer ${demo.admin_token}` };
    const { jobs } = await (await fetch(`${demo.url}/_lookalike/jobs`, { headers })).json();
    const done = jobs.filter(({ state }) => state === "done").map(({ type }) => type);
    const types = ["audit", "train_codebook", "find_duplicates", "train_brands", "train_outfits"];
    expect(done).toEqual(expect.arrayContaining(types));
    expect(jobs.filter(({ state }) => state === "failed")).toEqual([]);
  });
});

describe.each(installs)("installed on the $node Node", (install) => {
  const index = `served-${install.node}`;
  const run = commandIn(install, { LOOKALIKE_DATA_DIR: join(install.folder, "data") });
  const lookalike = (...args) => run(programOf(install), args);
  const photos = "node_modules/lookalike/examples/photos";
  let sidecar;
  let url;
  let consolePath;

  beforeAll(async () => {
    const flags = ["--upstream", demo.upstream, "--port", "0"];
    sidecar = run({ reject: false })`${programOf(install)} serve ${flags}`;
    const address = /the console is at (\S+) on ([^"]+)"/;
    [, consolePath, url] = (await serving(sidecar, address)).match(address);
  });
  afterAll(() => void sidecar.kill());

  it("runs on that Node", async () => {
    const [major] = (install.node === "newest" ? NEWEST.node : process.versions.node).split(".");
    expect((await run`node --version`).stdout).toMatch(`v${major}.`);
  });

  it("imports photos, and finds one by a copy", async () => {
    await lookalike("import", photos, "--index", index, "--url", url);
    const photo = join(photos, "green-plain-trousers.jpg");
    const { stdout } = await lookalike("search", photo, "--index", index, "--url", url);
    expect(stdout).toMatch(/^ +1 +\S+ +green-plain-trousers/m);
  });

  it("has the starter codebook and the color model", async () => {
    const body = await readFile(join(install.folder, photos, "shopper.jpg"));
    const reply = await fetch(`${url}/${index}/_lookalike/analyze`, { method: "POST", body });
    const { tokens, color } = await reply.json();
    expect(tokens.length).toBeGreaterThan(0);
    expect(color.name).toBe("red");
  });

  it("serves the console where its log says", async () => {
    const page = await open(url + consolePath);
    const token = await readFile(join(install.folder, "data/admin-token"), "utf8");
    await page.getByLabel("Token").waitFor();
    // A loop of redirects would end in the same form, but fill the history on its way.
    expect(await page.evaluate(() => history.length)).toBeLessThan(10);
    await signIn(page, "admin", token.trim());
    await expect.poll(() => figure(page, "Products ready")).toBe("4");
  });

  it("stops cleanly", async () => {
    sidecar.kill();
    expect((await sidecar).exitCode).toBe(0);
  });
});
