import { createHash } from "node:crypto";
import { once } from "node:events";
import { cp, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { create } from "tar";
import { expect, onTestFinished, test } from "vitest";
import { obtainDistribution } from "../../sidecar/engine/distribution.ts";
import { startEngine } from "../../sidecar/engine/launcher.ts";
import { archiveName } from "../../sidecar/engine/official-archive.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { scratchFolder, setEnv } from "./traces.ts";

const name = archiveName("9.2.0");
const bundledJava =
  process.platform === "darwin" ? "jdk.app/Contents/Home/bin/java" : "jdk/bin/java";
const real = await obtainDistribution("9.2.0", { cacheDir: readSettings(process.env).cacheDir });

/** An archive in the official layout, of whatever `fill` puts in the home folder. */
async function pack(fill) {
  const folder = await scratchFolder();
  await mkdir(join(folder, "elasticsearch-9.2.0"));
  await fill(join(folder, "elasticsearch-9.2.0"));
  const file = join(folder, name);
  await create({ file, cwd: folder, gzip: { level: 0 } }, ["elasticsearch-9.2.0"]);
  return readFile(file);
}

const packStub = () => pack((home) => writeFile(join(home, "README"), "stub"));

async function publish(
  archive,
  { checksumOf = archive, send = (reply) => reply.end(archive) } = {},
) {
  const requests = [];
  const checksum = `${createHash("sha512").update(checksumOf).digest("hex")}  ${name}\n`;
  const server = createServer((request, reply) => {
    requests.push(request.url);
    if (request.url === `/${name}`) send(reply);
    else if (request.url === `/${name}.sha512`) reply.end(checksum);
    else reply.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const cacheDir = await scratchFolder();
  const archiveBaseUrl = `http://127.0.0.1:${server.address().port}`;
  return {
    options: { cacheDir, archiveBaseUrl, preferArchive: true },
    requests,
    cached: () => readdir(join(cacheDir, "elasticsearch")),
  };
}

test("a real node starts from the archive, on the Java inside it", async () => {
  const archive = await pack(async (home) => {
    await cp(real.home, home, { recursive: true, verbatimSymlinks: true });
    if (!real.javaHome) return;
    await mkdir(dirname(join(home, bundledJava)), { recursive: true });
    const script = `#!/bin/sh\nexec "${real.javaHome}/bin/java" "$@"\n`;
    await writeFile(join(home, bundledJava), script, { mode: 0o755 });
  });
  const { options } = await publish(archive);
  setEnv("ES_JAVA_HOME", "/no/such/jdk");

  const engine = await startEngine(options);
  onTestFinished(engine.stop);

  const { nodes } = await (await fetch(`${engine.url}/_nodes/jvm`)).json();
  expect(Object.values(nodes)[0].jvm.input_arguments).toContain("-Des.java.type=bundled JDK");
}, 240_000);

test("without Maven the archive is taken, once for all who ask", async () => {
  const { options, requests, cached } = await publish(await packStub());
  setEnv("PATH", await scratchFolder());
  const obtain = () => obtainDistribution("9.2.0", { ...options, preferArchive: false });

  const [first, second] = await Promise.all([obtain(), obtain()]);

  expect([second, await obtain()]).toEqual([first, first]);
  expect(await readFile(join(first.home, "README"), "utf8")).toBe("stub");
  expect(requests).toEqual([`/${name}.sha512`, `/${name}`]);
  expect(await cached()).toEqual(["9.2.0-official"]);
});

test("an archive with the wrong checksum is refused and not kept", async () => {
  const { options, cached } = await publish(await packStub(), { checksumOf: "other bytes" });

  await expect(startEngine(options)).rejects.toMatchObject({
    code: "engine_unavailable",
    message: expect.stringContaining("does not match its SHA-512 checksum"),
  });
  expect(await cached()).toEqual([]);
});

test("a version that is not published is named", async () => {
  const { options } = await publish(await packStub());

  await expect(startEngine({ ...options, version: "9.99.0" })).rejects.toThrow(
    /elasticsearch-9\.99\.0-.* answered 404/,
  );
});

test("an abort during the download keeps nothing", async () => {
  const abort = new AbortController();
  const send = (reply) => reply.write("the first part", () => abort.abort(new Error("enough")));
  const { options, cached } = await publish(await packStub(), { send });

  await expect(startEngine({ ...options, signal: abort.signal })).rejects.toThrow(/^enough$/);
  expect(await cached()).toEqual([]);
});
