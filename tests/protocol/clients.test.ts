import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@elastic/elasticsearch";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { createAdminClient } from "../../sidecar/cli/admin-client.ts";
import { fillOnce } from "../../sidecar/engine/cache.ts";
import { readSettings } from "../../sidecar/settings.ts";
import { VERSIONS } from "../integration/support/engines.ts";
import { ok } from "../integration/support/http.ts";
import { useShop } from "../integration/support/shop.ts";
import { clause, closest, ownVectors, products } from "./shelf.ts";

const PYTHON_CLIENT = "9.2.0";
const ready = products.map(() => ({ state: "ready" }));

const folder = mkdtempSync(join(tmpdir(), "lookalike-tls-"));
const [ca, caKey, cert, key] = ["ca", "ca-key", "cert", "key"].map((name) => join(folder, name));
const tls = { LOOKALIKE_TLS_CERT: cert, LOOKALIKE_TLS_KEY: key };

beforeAll(async () => {
  const make = "req -x509 -days 1 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(" ");
  const signing = "keyUsage=critical,keyCertSign";
  await execa`openssl ${make} -subj /CN=authority -addext ${signing} -out ${ca} -keyout ${caKey}`;
  const leaf = ["-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE"];
  await execa`openssl ${make} -subj /CN=shop ${leaf} -CA ${ca} -CAkey ${caKey} -out ${cert} -keyout ${key}`;
});
afterAll(() => rmSync(folder, { recursive: true }));

async function python() {
  const venv = join(readSettings(process.env).cacheDir, `python-client-${PYTHON_CLIENT}`);
  await fillOnce(venv, async (scratch) => {
    const made = join(scratch, "venv");
    await execa`python3 -m venv ${made}`;
    await execa`${join(made, "bin/python")} -m pip install elasticsearch==${PYTHON_CLIENT}`;
    return made;
  });
  return join(venv, "bin/python");
}

describe.each(VERSIONS)("sniffing on %s", (version) => {
  const shop = useShop(version);
  const published = async (path, headers) => {
    const { nodes } = (await ok(shop.call("GET", path, undefined, headers))).body;
    return Object.values(nodes).map(({ http }) => http.publish_address);
  };

  it.each([
    ["/_nodes/http", { host: "search.example:8080" }, "search.example:8080"],
    ["/_nodes/_all/http?pretty", { host: "search.example" }, "search.example:80"],
    ["/_nodes", { host: "[::1]", "x-forwarded-proto": "https" }, "[::1]:443"],
    ["/_nodes/_local/http", { host: "a:80", "accept-encoding": "gzip" }, "a:80"],
  ])("gives the address that the client came by: %s %j", async (path, headers, address) => {
    expect(await published(path, headers)).toEqual([address]);
  });

  it("falls back on the socket's address, and changes nothing else", async () => {
    const path = "/_nodes?filter_path=nodes.*.version,nodes.*.http,nodes.*.transport";
    const direct = (await shop.direct("GET", path)).text;
    const [from, to] = [shop.upstream, shop.sidecar.url].map(
      (url) => `"publish_address":"${new URL(url).host}"`,
    );
    expect(direct).toContain(from);
    const reply = await shop.call("GET", path, undefined, { host: "not a host" });
    expect(reply.text).toBe(direct.replace(from, to));
  });

  it("gives the address of the setting", async () => {
    await shop.start({ LOOKALIKE_PUBLISH_ADDRESS: "front.example:9200" });
    expect(await published("/_nodes/http")).toEqual(["front.example:9200"]);
  });
});

// The clients of version 9 refuse other engines.
describe.each(VERSIONS.filter((each) => each.startsWith("9.")))(
  "clients over TLS on %s",
  (version) => {
    const shop = useShop(version, tls);
    const url = () => shop.sidecar.url.replace("127.0.0.1", "localhost");
    const commandLine = (env) => {
      const port = new URL(shop.sidecar.url).port;
      const settings = { LOOKALIKE_DATA_DIR: shop.dataDir, LOOKALIKE_PORT: port, ...env };
      return createAdminClient(readSettings(settings), env ? undefined : shop.sidecar.url);
    };

    beforeAll(async () => {
      // At 127.0.0.1, which the certificate does not name.
      const { admin } = await commandLine(tls);
      await admin("PUT", "/_lookalike/profiles/clients", { indices: ["clients-*"], ...ownVectors });
    });

    it("serves the JavaScript client, which sniffs and compresses", async () => {
      const index = "clients-js";
      const client = new Client({
        node: url(),
        tls: { ca: readFileSync(ca) },
        compression: true,
        sniffOnStart: true,
      });
      onTestFinished(() => client.close());
      const sniffed = await new Promise((resolve, reject) =>
        client.diagnostic.on("sniff", (error, reply) => (error ? reject(error) : resolve(reply))),
      );
      expect(sniffed.meta.sniff.hosts.map((host) => host.url.origin)).toEqual([url()]);

      const dropped = [];
      const stats = await client.helpers.bulk({
        datasource: [...products, products[0]],
        onDocument: ({ id }) => ({ create: { _index: index, _id: id } }),
        onDrop: ({ status }) => dropped.push(status),
        flushBytes: 2_000,
        refreshOnCompletion: index,
      });
      expect([stats.successful, dropped]).toEqual([40, [409]]);
      const scrolled = [];
      for await (const { lookalike } of client.helpers.scrollDocuments({ index, size: 9 }))
        scrolled.push(lookalike);
      expect(scrolled).toEqual(ready);

      const idsIn = ({ hits }) => hits.hits.map(({ _id }) => _id);
      expect(idsIn(await client.search({ index, query: clause }))).toEqual(closest);
      const searcher = client.helpers.msearch({ operations: 1 });
      expect(idsIn((await searcher.search({ index }, { query: clause })).body)).toEqual(closest);
      searcher.stop();
      await expect(client.search({ index, query: { lookalike: {} } })).rejects.toThrow(
        /lookalike_invalid_clause/,
      );
      await client.index({ index, id: "..", document: {} });
      await client.delete({ index, id: ".." });
      expect(await client.exists({ index, id: "p1" })).toBe(true);
    });

    it("serves the Python client, which sniffs and compresses", { timeout: 300_000 }, async () => {
      const input = JSON.stringify({ url: url(), ca, index: "clients-python", clause, products });
      const script = join(import.meta.dirname, "client.py");
      const { stdout } = await execa(await python(), [script], { input });
      expect(JSON.parse(stdout)).toEqual({
        nodes: [url()],
        written: 40,
        failures: [409, 404],
        found: closest,
        multi: closest,
        scanned: ready,
        exists: [true, false],
        refusal: [400, "lookalike_invalid_clause"],
      });
    });

    it("serves no plain HTTP, and the command line trusts no certificate unasked", async () => {
      await expect(fetch(shop.sidecar.url.replace("https", "http"))).rejects.toThrow();
      const { admin } = await commandLine();
      await expect(admin("GET", "/_lookalike/profiles")).rejects.toThrow(/UNABLE_TO_VERIFY/);
    });

    it("names the settings when the key is missing or is another's", async () => {
      expect(() => readSettings({ LOOKALIKE_TLS_CERT: cert })).toThrow(/LOOKALIKE_TLS_KEY/);
      await expect(shop.start({ LOOKALIKE_TLS_KEY: caKey })).rejects.toThrow(/LOOKALIKE_TLS_KEY/);
      shop.sidecar = undefined;
      await shop.start();
    });
  },
);
