import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import getPort from "get-port";
import { afterAll, beforeAll, describe, expect, inject, it } from "vitest";
import { commandIn, serving } from "./support/commands.ts";
import { MAIN_VERSIONS } from "./support/engines.ts";
import { clientFor, ok } from "./support/http.ts";
import { startImageHost } from "./support/image-host.ts";
import { eventually } from "./support/shop.ts";
import { load } from "./support/vectors.ts";

describe.each(MAIN_VERSIONS)("kill -9, and the job commands, on %s", (version) => {
  const folder = mkdtempSync(join(tmpdir(), "lookalike-test-"));
  const lookalike = commandIn(folder);
  const direct = clientFor(inject("engines")[version]);
  let images;
  let server;
  let call;

  async function restart() {
    server?.kill("SIGKILL");
    await server;
    server = lookalike(["serve"]);
    await serving(server, /model runs on/);
  }
  const count = async (query) => {
    await direct("POST", "/crash/_refresh");
    return (await direct("GET", `/crash/_count?q=${query}`)).body.count;
  };
  const products = (prefix, length) =>
    Array.from({ length }, (_, at) => ({
      id: `${prefix}${at}`,
      batch: prefix,
      image: images.url(at % 8, `${prefix}${at % 16}`),
    }));

  beforeAll(async () => {
    images = await startImageHost();
    const port = await getPort();
    const settings = {
      UPSTREAM: inject("engines")[version],
      PORT: port,
      DATA_DIR: "data",
      DEVICE: "cpu",
      PRIVATE_IMAGE_HOSTS: images.host,
      WRITE_WAIT_SECONDS: 0.3,
    };
    writeFileSync(
      join(folder, ".env"),
      Object.entries(settings)
        .map(([key, value]) => `LOOKALIKE_${key}=${value}\n`)
        .join(""),
    );
    call = clientFor(`http://127.0.0.1:${port}`, { connection: "close" });
    await restart();
  });
  afterAll(async () => {
    server.kill();
    await server;
    images.close();
    rmSync(folder, { recursive: true });
  });

  it("resumes a backfill", async () => {
    await ok(direct("PUT", "/crash_v1", { aliases: { crash: {} } }));
    await load(direct, "crash", products("old", 400));
    const mistyped = await lookalike(["backfill", "--index", "crash", "--image-field", "imag"]);
    expect(mistyped.stderr).toMatch(/No product .* has the field imag/);
    const dry = await lookalike([
      "backfill",
      "--index",
      "crash",
      "--image-field",
      "image",
      "--dry-run",
    ]);
    expect(dry.stdout).toMatch(
      /documents: 400\n.*images to embed: 16\n.*time: about.*disk: about.*refusals: /s,
    );
    expect(JSON.parse((await lookalike(["profiles", "--json"])).stdout)[0].indices).toEqual([
      "crash",
      "crash_v*",
    ]);
    const refused = await lookalike(["backfill", "--index", "crash"]);
    expect([refused.exitCode, refused.stderr]).toEqual([3, expect.stringMatching(/versioning/)]);

    const flags = ["--versioning", "internal", "--max-per-second", "80", "--detach"];
    const { stdout: id } = await lookalike(["backfill", "--index", "crash", ...flags]);
    await eventually(async () => (await count("lookalike.state:ready")) > 80);
    server.kill("SIGKILL");
    expect(await count("lookalike.state:ready")).toBeLessThan(400);
    await restart();
    const watched = await lookalike(["jobs", id, "--json"]);
    expect(JSON.parse(watched.stdout)).toMatchObject({ state: "done", result: { ready: 400 } });
  });

  it("finishes every acknowledged document of a bulk", async () => {
    const release = images.hold("*");
    await load(call, "crash", products("acknowledged", 100));
    const cut = load(call, "crash", products("cut", 100)).catch((error) => error);
    await restart();
    expect(await cut).toBeInstanceOf(Error);
    expect((await lookalike(["status"])).stdout).toMatch(
      /^crash_v1 .*: 400 ready, 100 pending, 0 failed/,
    );
    release();
    await eventually(async () => (await count("lookalike.state:ready")) === 500);
  });

  it("refreshes, cancels and removes", async () => {
    const refreshed = await lookalike(["refresh", "--profile", "crash", "--query", "batch:old"]);
    expect(refreshed.stdout).toMatch(/^refresh done\n +documents: 400\n +written: 0/);
    const { stdout: id } = await lookalike([
      "remove",
      "--index",
      "crash",
      "--max-per-second",
      "1",
      "--detach",
    ]);
    expect((await lookalike(["jobs", id, "--cancel"])).stdout).toMatch(/remove crash: cancelled/);
    expect((await lookalike(["remove", "--index", "crash"])).exitCode).toBe(0);
    expect((await ok(direct("GET", "/crash/_search?size=500"))).text).not.toContain("lookalike");
    expect((await lookalike(["jobs"])).stdout.split("\n")).toHaveLength(5);
  });
});
