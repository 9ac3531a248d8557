// A primary and a follower, each with only the privileges that the docs ask for.
import { afterAll, expect, it } from "vitest";
import { startEngine } from "../../sidecar/engine/launcher.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { TOKEN, useFleet } from "../fleet/support/fleet.ts";
import { ok } from "../integration/support/http.ts";
import { eventually } from "../integration/support/shop.ts";
import { choose, panel, seriousFindings, settled, signIn, useBrowser, visit } from "./browser.ts";

const password = "password";
const on = (...privileges) => ({ indices: [{ names: ["state-of-console*"], privileges }] });
const security = {
  roles: { primary: on("manage", "read", "index", "delete"), follower: on("read", "index") },
  users: {
    primary: { password, roles: ["primary"] },
    follower: { password, roles: ["follower"] },
  },
};

let engine;
afterAll(() => engine?.stop());
const fleet = useFleet("console", async () => {
  const { cacheDir } = readSettings(process.env);
  engine = await startEngine({ cacheDir, security, shortLived: true });
  return [engine.url];
});
const open = useBrowser();

it("shows the latency of all sidecars and of each, and which are alive", async () => {
  const { primary, follower } = fleet;
  await primary.start({ UPSTREAM_USERNAME: "primary", UPSTREAM_PASSWORD: password });
  await follower.start({ UPSTREAM_USERNAME: "follower", UPSTREAM_PASSWORD: password });
  await fleet.bothReady();
  for (const member of [primary, follower, follower]) await member.call("GET", "/_cat/health");
  const latency = () => ok(primary.admin("GET", "/_lookalike/latency"));
  await eventually(async () => (await latency()).body.overall.requests === 3);

  const page = await open(`${primary.sidecar.url}/_lookalike/console/`);
  await signIn(page, "Tester", TOKEN);
  await settled(page);
  await visit(page, "Latency");
  const row = (name) => panel(page, "Sidecars").getByRole("row", { name }).innerText();
  expect(await row("second")).toMatch(/Follower\s+Alive\s+1\s/);
  await choose(page, "Requests", "Passed through (3)");
  await choose(page, "Sidecar", "second");
  const kind = page.getByRole("combobox", { name: "Requests" });
  await expect.poll(() => kind.innerText()).toBe("Passed through (2)");

  await follower.stop();
  await expect.poll(() => row("second")).toContain("Gone");
  expect(await seriousFindings(page)).toEqual([]);
});
