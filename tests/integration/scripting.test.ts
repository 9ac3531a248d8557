import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { commandFor, commandIn } from "./support/commands.ts";
import { VERSIONS } from "./support/engines.ts";
import { ok } from "./support/http.ts";
import { useShop } from "./support/shop.ts";

const shop = useShop(VERSIONS[0]);
const lookalike = commandFor(shop);

async function json(...args) {
  const { stdout, exitCode } = await lookalike(...args, "--json");
  return [exitCode, JSON.parse(stdout)];
}
const save = (text) => writeFileSync(join(shop.dataDir, "profiles.yaml"), text);
const stored = async () => (await shop.admin("GET", "/_lookalike/profiles")).body.profiles;
const apply = ["profiles", "apply", "profiles.yaml"];

it("keeps profiles in a file, and deletes none unasked", async () => {
  await ok(
    shop.direct("PUT", "/scripted/_doc/0?refresh", { name: "Hat", photo: shop.images.url(0) }),
  );
  await shop.profile("scripted-too", { images: ["image"] });
  save((await lookalike("profiles", "suggest", "scripted")).stdout);
  const planned = await lookalike(...apply, "--check");
  expect([planned.exitCode, await stored()]).toMatchObject([1, { length: 1 }]);
  expect(planned.stdout).toMatch(/scripted: would be created\n.*\+ images: \["photo"\]/s);
  expect(await json(...apply)).toMatchObject([0, { changed: true }]);
  expect(await json(...apply)).toMatchObject([0, { changed: false }]);

  save((await lookalike("profiles", "export", "scripted")).stdout.replace("0.99", "0.95"));
  expect(await json(...apply, "--prune")).toMatchObject([
    2,
    { error: { reason: expect.stringMatching(/--yes/) } },
  ]);
  expect((await lookalike("profiles", "delete", "scripted-too")).exitCode).toBe(2);
  expect(await stored()).toMatchObject([{ precision_target: 0.99 }, { precision_target: 0.99 }]);
  const differences = [{ setting: "precision_target", from: 0.99, to: 0.95 }];
  expect(await json(...apply, "--prune", "--yes")).toMatchObject([
    0,
    { profiles: [{ action: "delete" }, { action: "update", differences }] },
  ]);
  expect(await stored()).toMatchObject([{ name: "scripted", precision_target: 0.95 }]);
});

it("lists failed images, and retries those of one host", async () => {
  for (const [id, { host }] of Object.entries([shop.images, shop.otherImages]))
    await ok(shop.call("PUT", `/scripted/_doc/f${id}?refresh`, { photo: `http://${host}/absent` }));
  const chosen = ["--index", "scripted", "--host", shop.otherImages.host];
  expect(await json("failures", "products", ...chosen)).toMatchObject([
    0,
    { products: [{ id: "f1" }] },
  ]);
  expect(await json("failures", "retry", ...chosen)).toMatchObject([
    1,
    { state: "done", result: { documents: 1 } },
  ]);
});

it("tells a wrong token from a missing profile", async () => {
  const args = ["changes", "--url", shop.sidecar.url];
  expect((await commandIn(shop.dataDir)(args, { LOOKALIKE_ADMIN_TOKEN: "wrong" })).exitCode).toBe(
    5,
  );
  expect(await json("api", "get", "profiles/absent")).toMatchObject([
    3,
    { error: { type: "lookalike_not_found" } },
  ]);
});
