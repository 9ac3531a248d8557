import { once } from "node:events";
import { execa } from "execa";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { obtainDistribution } from "../../sidecar/engine/distribution.ts";
import { startEngine } from "../../sidecar/engine/launcher.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { patiently, watchTraces } from "./traces.ts";

const { cacheDir } = readSettings(process.env);
const runningServer = expect.stringContaining("org.elasticsearch.bootstrap.Elasticsearch");

vi.setConfig({ testTimeout: 240_000 });

beforeAll(async () => {
  for (const version of ["9.2.0", "8.19.4"]) await obtainDistribution(version, { cacheDir });
});

async function start(options) {
  const engine = await startEngine({ cacheDir, ...options });
  onTestFinished(engine.stop);
  return engine;
}

async function describeNode(url) {
  const { nodes } = await (await fetch(`${url}/_nodes`)).json();
  return Object.values(nodes)[0];
}

test("a node starts on loopback as asked, and stop() leaves nothing", async () => {
  const traces = await watchTraces();
  const report = vi.fn();
  const engine = await start({ heapMb: 384, settings: { "node.name": "a: b" }, report });

  expect(await describeNode(engine.url)).toMatchObject({
    name: "a: b",
    version: "9.2.0",
    jvm: { mem: { heap_max_in_bytes: 384 * 1024 * 1024 } },
    http: { bound_address: [new URL(engine.url).host] },
    transport: { bound_address: [expect.stringMatching(/^127\.0\.0\.1:/)] },
  });
  expect(await traces()).toContainEqual(runningServer);

  await engine.stop();
  expect(await traces()).toEqual([]);
  expect(report.mock.calls).toEqual([["Starting Elasticsearch 9.2.0"]]);
});

test("with security, users have their roles' rights and no others", async () => {
  const { url } = await start({
    version: "8.19.4",
    security: {
      users: { shop: { password: "pässword", roles: ["products"] } },
      roles: { products: { indices: [{ names: ["products*"], privileges: ["all"] }] } },
    },
  });
  const create = async (index, login) => {
    const headers = { authorization: `Basic ${Buffer.from(login).toString("base64")}` };
    return (await fetch(`${url}/${index}`, { method: "PUT", headers })).status;
  };

  expect(await create("products", "shop:wrong")).toBe(401);
  expect(await create("orders", "shop:pässword")).toBe(403);
  expect(await create("products", "shop:pässword")).toBe(200);
});

test("a node that cannot start is reported with its log", async () => {
  const traces = await watchTraces();

  await expect(start({ settings: { "no.such.setting": "1" } })).rejects.toMatchObject({
    code: "engine_unavailable",
    message: expect.stringContaining("unknown setting [no.such.setting]"),
  });
  expect(await traces()).toEqual([]);
});

test("a node that dies later is reported and cleared away", async () => {
  const traces = await watchTraces();
  const report = vi.fn();
  const engine = await start({ version: "8.19.4", report });
  const node = await describeNode(engine.url);
  expect(node.version).toBe("8.19.4");

  process.kill(node.process.id, "SIGKILL");

  const obituary = expect.stringMatching(/the node has died.*o\.e\.n\.Node/s);
  await vi.waitFor(() => expect(report).toHaveBeenLastCalledWith(obituary), patiently);
  expect(await traces()).toEqual([]);
});

test("an abort during the start leaves nothing", async () => {
  const traces = await watchTraces();
  const abort = new AbortController();
  const starting = start({ signal: abort.signal });
  await expect.poll(traces, patiently).toContainEqual(runningServer);

  abort.abort(new Error("no longer wanted"));

  await expect(starting).rejects.toThrow(/^no longer wanted$/);
  expect(await traces()).toEqual([]);
});

test.each(["SIGINT", "SIGKILL"])("%s to the caller's group leaves nothing", async (signal) => {
  const traces = await watchTraces();
  const script = `import { startEngine } from "./sidecar/engine/launcher.ts";
    await startEngine(${JSON.stringify({ cacheDir })});`;
  const caller = execa("node", ["--import=tsx", "--input-type=module", "--eval", script], {
    detached: true,
    reject: false,
  });
  onTestFinished(() => void caller.kill());
  await expect.poll(traces, patiently).toContainEqual(runningServer);

  process.kill(-caller.pid, signal);

  await once(caller, "exit");
  await expect.poll(traces, patiently).toEqual([]);
});

test("a version that is not three numbers is refused", async () => {
  await expect(start({ version: "latest" })).rejects.toThrow("a version has three numbers");
});
