import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { userInfo } from "node:os";
import { join } from "node:path";
import { Registry } from "prom-client";
import { afterAll, beforeAll, describe, expect, inject, it, onTestFinished } from "vitest";
import { latency } from "../../sidecar/api/latency.ts";
import { createSidecarClient } from "../../sidecar/cli/sidecar-client.ts";
import { createOverview } from "../../sidecar/fleet/overview.ts";
import { VERSIONS } from "./support/engines.ts";
import { clientFor, ok } from "./support/http.ts";
import { useShop } from "./support/shop.ts";
import { load } from "./support/vectors.ts";

const SECRET = "hush-hush";
const PRODUCT = "sku-";
const INDEX = "watched";
const PROFILE = `/_lookalike/profiles/${INDEX}`;

/** Stands between the sidecar and the real cluster, to inject faults. */
const link = { fault: undefined };
link.server = createServer((incoming, response) => {
  if (link.fault?.(incoming, response)) return;
  const { method, headers, url } = incoming;
  const onward = request(inject("engines")[VERSIONS[0]] + url, { method, headers }, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
  );
  incoming.pipe(onward.on("error", () => response.destroy()));
});
afterAll(() => link.server.close().closeAllConnections());
function injectFault(fault) {
  link.fault = fault;
  onTestFinished(() => {
    link.fault = undefined;
  });
}

const shop = useShop(
  async () => {
    await once(link.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${link.server.address().port}`;
  },
  { LOOKALIKE_LOG_LEVEL: "debug", LOOKALIKE_WATCH_SECONDS: "0" },
);
const reader = (...call) =>
  clientFor(shop.sidecar.url, { authorization: `Bearer ${shop.sidecar.readToken}` })(...call);
const search = (lookalike) => shop.call("POST", `/${INDEX}/_search`, { query: { lookalike } });
const scrape = async () => (await ok(reader("GET", "/_lookalike/metrics"))).text;
const timingOf = ({ headers }) =>
  Object.fromEntries(
    headers["server-timing"].split(", ").map((entry) => {
      const [name, ms] = entry.split(";dur=");
      return [name, Number(ms)];
    }),
  );
const definition = () => ({
  images: ["image"],
  url_template: `http://${shop.images.host}/${SECRET}/{value}.jpg?key=${SECRET}`,
});

let bulk;
let audit;
beforeAll(async () => {
  await shop.profile(INDEX, definition());
  const products = ["0", "1", "2", "3", "gone"].map((image) => ({ id: PRODUCT + image, image }));
  bulk = await load(shop.call, INDEX, products);
  audit = await shop.runJob({ type: "audit", profile: INDEX, queries: 20 });
});

describe("timing", () => {
  it("splits enriched requests into stages that add up", async () => {
    const photo = await search({ url: shop.images.url(5) });
    const analyzed = await shop.call("POST", `/${INDEX}/_lookalike/analyze`, {
      url: shop.images.url(6),
    });
    for (const reply of [bulk, photo, analyzed]) {
      const { total, ...stages } = timingOf(reply);
      for (const stage of ["fetch", "decode", "embed", "sidecar"])
        expect(stages[stage], stage).toBeGreaterThan(0);
      expect(Object.values(stages).reduce((a, b) => a + b)).toBeCloseTo(total, 1);
    }
    for (const reply of [bulk, photo]) expect(timingOf(reply).cluster).toBeGreaterThan(0);
    const idle = { fetch: 0, decode: 0, embed: 0 };
    expect(timingOf(await search({ url: shop.images.url(5) }))).toMatchObject(idle);
    expect(timingOf(await search({ id: `${PRODUCT}1` }))).toMatchObject(idle);
    expect(timingOf(await search({ url: shop.images.url("missing") })).fetch).toBeGreaterThan(0);
  });

  it("adds no header to what passes through", async () => {
    const replies = await Promise.all([
      shop.call("POST", `/${INDEX}/_search`, { query: { match_all: {} } }),
      shop.call("POST", `/${INDEX}/_msearch`, "{}\n{}\n"),
      shop.call("GET", `/${INDEX}/_doc/${PRODUCT}1`),
      shop.call("DELETE", `/${INDEX}/_doc/none`),
      shop.call("PUT", "/unwatched/_doc/1", { image: "1" }),
    ]);
    for (const { headers } of replies) expect(headers).not.toHaveProperty("server-timing");
  });
});

describe("metrics", () => {
  it("count requests, images, jobs and documents", async () => {
    const lines = (await scrape()).split("\n");
    for (const line of [
      'requests_total{kind="photo_search",outcome="ok"} 2',
      'requests_total{kind="photo_search",outcome="rejected"} 1',
      'requests_total{kind="write",outcome="ok"} 1',
      'requests_total{kind="passed_through",outcome="ok"} 4',
      'stage_duration_seconds_count{kind="photo_search",stage="embed"} 1',
      'images_total{source="product",outcome="embedded"} 4',
      'images_total{source="query",outcome="cached"} 1',
      'image_failures_total{source="product",code="image_fetch_failed"} 1',
      'jobs_finished_total{type="audit",outcome="done"} 1',
      `documents{profile="${INDEX}",index="${INDEX}",state="failed"} 1`,
      'model_state{model="facebook/dinov2-small",id="dinov2_ae1e99fc",state="ready"} 1',
    ])
      expect(lines).toContain(`lookalike_${line}`);
  });

  it("hold every name, label and value that the dashboard and the alerts use", async () => {
    // A single sidecar has no gauges of a fleet.
    const ofFleet = new Registry();
    createOverview({}, { trouble: () => {}, members: () => [] }, { snapshot: () => 1 }, ofFleet);
    const text = `${await scrape()}\n${await ofFleet.metrics()}`;
    const labelsOf = (metric) =>
      [...text.matchAll(new RegExp(`^${metric}(?:\\{(.*)\\})? `, "gm"))].map(
        ([, all]) => all ?? "",
      );
    const read = (name) =>
      readFileSync(join(import.meta.dirname, "../../monitoring", name), "utf8");
    const { panels, templating } = JSON.parse(read("grafana-dashboard.json"));
    const users = [
      ...panels.flatMap(({ targets }) => targets.map((each) => each.expr + each.legendFormat)),
      ...templating.list.flatMap(
        ({ query }) => /\((\w+), (\w+)\)/.exec(query)?.slice(1).join(" by (").concat(")") ?? [],
      ),
      ...read("alerts.yml").split("- alert:").slice(2),
    ];
    expect(users.length).toBeGreaterThan(30);

    // The gauge of unfinished jobs has no series while there is none.
    const release = shop.images.hold("*");
    const job = await shop.startJob({ type: "refresh", profile: INDEX });
    const withJob = await scrape();
    release();
    await shop.finished(job);
    const seriesOf = (metric) =>
      metric === "lookalike_jobs" ? withJob.match(/^lookalike_jobs\{.*/gm) : labelsOf(metric);

    for (const user of users) {
      const selectors = [...user.matchAll(/\b((?:lookalike|nodejs|process)_\w+)(\{[^{}]*\})?/g)];
      expect(selectors.length, user).toBeGreaterThan(0);
      for (const [, metric, matchers = ""] of selectors) {
        expect(seriesOf(metric).length, metric).toBeGreaterThan(0);
        for (const [, label, values] of matchers.matchAll(/(\w+)[=!~]+"([^$"]+)"/g))
          for (const value of values.split("|"))
            expect(seriesOf(metric).join(), metric).toContain(`${label}="${value}"`);
      }
      const named = user.matchAll(
        /\b(?:by|on) \(([^)]+)\)|\{\{(\w+)\}\}|\$labels\.(\w+)|(\w+)=~"\$/g,
      );
      const known = `instance=",${selectors.flatMap(([, metric]) => seriesOf(metric))}`;
      for (const label of [...named].flatMap((found) => found.slice(1).join("").split(", ")))
        expect(known, user).toMatch(new RegExp(`\\b${label}="`));
    }
  });

  it.each([
    ["down", (_, response) => response.destroy()],
    ["silent", () => true],
  ])("are served while the cluster is %s", async (_, fault) => {
    injectFault(fault);
    const text = await scrape();
    expect(text).toContain(`lookalike_indices_known{profile="${INDEX}"} 0`);
    expect(text).toContain('lookalike_requests_total{kind="write",outcome="ok"} 1');
    expect(text).not.toContain("lookalike_documents{");
    link.server.closeAllConnections();
  });
});

it("keeps the latency history through a restart", async () => {
  injectFault((incoming, response) => incoming.url === "/_nodes" && response.destroy());
  expect((await shop.call("GET", "/_nodes")).status).toBe(502);
  await shop.start();
  const history = async (query) =>
    latency.parse((await ok(reader("GET", `/_lookalike/latency?${query}`))).body);
  const { points, overall, kinds } = await history("range=15m&kind=photo_search");
  expect(kinds).toMatchObject({ photo_search: 3, vector_search: 1, write: 1, analyze: 1 });
  expect(kinds.background_image).toBeGreaterThan(0);
  expect(points.reduce((sum, { requests }) => sum + requests, 0)).toBe(3);
  expect(overall).toMatchObject({ errors: 0, cache_hit_rate: 1 / 7, ms: { embed: { p50: 0 } } });
  expect(overall.ms.embed.p99).toBeGreaterThan(0);
  expect((await history("range=30d")).overall.errors).toBe(1);
  expect((await reader("GET", "/_lookalike/latency?range=2h")).status).toBe(400);
});

describe("the read-only token", () => {
  it("opens the listed routes alone, which show no product and no key", async () => {
    const { paths } = (await shop.call("GET", "/_lookalike/openapi.json")).body;
    const opened = [];
    for (const [template, methods] of Object.entries(paths)) {
      for (const [method, { security }] of Object.entries(methods)) {
        if (security?.length === 0) continue;
        const path = template.replace("{name}", INDEX).replace(/\{\w+\}/g, audit.id);
        const { status, text } = await reader(method.toUpperCase(), path);
        if (status === 200) opened.push(`${method} ${template.replace("/_lookalike/", "")}`);
        else
          expect(text, `${method} ${path}`).toMatch(/lookalike_forbidden.*needs the admin token/);
        expect(text).not.toMatch(new RegExp(`${SECRET}|${PRODUCT}`));
      }
    }
    const profile = ["", "/audits", "/color", "/models", "/precision", "/status"].map(
      (end) => `profiles/{name}${end}`,
    );
    const expected = [
      "jobs",
      "jobs/{id}",
      "latency",
      "metrics",
      "models",
      "profiles",
      ...profile,
      "session",
      "sidecars",
    ];
    expect(opened.sort()).toEqual(expected.map((path) => `get ${path}`));
    expect((await reader("GET", `/_lookalike/jobs/${audit.id}`)).body.result).toEqual({
      precision: 1,
      target: 0.99,
      holds: true,
    });
    expect((await shop.admin("GET", PROFILE)).text).toContain(SECRET);
  });

  it("is kept in the data folder, and told from the admin token", async () => {
    const role = async (call) => (await call("GET", "/_lookalike/session")).body.role;
    expect(await Promise.all([reader, shop.admin, shop.call].map(role))).toEqual([
      "reader",
      "admin",
      undefined,
    ]);
    const { readToken, adminToken } = shop.sidecar;
    expect(readFileSync(join(shop.dataDir, "read-token"), "utf8")).toBe(`${readToken}\n`);
    expect(readToken).not.toBe(adminToken);
  });
});

it("logs who changed what, and nothing that only read or was refused", async () => {
  const as = { "lookalike-user": encodeURIComponent("Équipe\nrecherche") };
  const changes = async (query = "") =>
    (await ok(shop.admin("GET", `/_lookalike/changes${query}`))).body;
  const before = (await changes()).total;
  const template = `${definition().url_template}2`;
  const changed = {
    ...definition(),
    indices: [INDEX],
    precision_target: 0.95,
    url_template: template,
  };
  for (const _ of ["changes", "changes nothing"]) await ok(shop.admin("PUT", PROFILE, changed, as));
  await ok(shop.admin("PUT", `${PROFILE}/color/corrections/${PRODUCT}1`, { color: "red" }, as));
  await ok(shop.admin("POST", `${PROFILE}/products`, { ids: ["1"] }, as));
  await ok(shop.admin("POST", "/_lookalike/images", shop.images.drawings[0], as));
  await ok(shop.admin("POST", `/_lookalike/jobs/${audit.id}/cancel`, undefined, as));
  expect((await shop.admin("DELETE", `${PROFILE}/codebooks/1`, undefined, as)).status).toBe(404);
  const job = { type: "backfill", profile: INDEX, dry_run: true };
  const { id } = (await ok(shop.admin("POST", "/_lookalike/jobs", job, as))).body;
  expect((await shop.finished(id)).started_by).toBe("Équipe recherche");

  const who = { user: "Équipe recherche", address: "127.0.0.1", profile: INDEX };
  expect(await changes(`?profile=${INDEX}&size=3`)).toMatchObject({
    total: before + 3,
    changes: [
      { ...who, summary: "Started the job backfill with dry_run true" },
      { ...who, summary: `Set the color of product ${PRODUCT}1 to red` },
      { ...who, summary: "url_template changed, precision_target 0.99 → 0.95" },
    ],
  });
  expect(JSON.stringify(await changes())).not.toContain(SECRET);
  expect((await changes(`?from=${before + 2}`)).changes).toMatchObject([
    { user: null, summary: expect.stringMatching(/^Created the profile with indices \[watched\]/) },
  ]);
  expect((await changes("?profile=other")).total).toBe(0);

  await createSidecarClient(shop.sidecar).admin("DELETE", `${PROFILE}/versioning`);
  expect((await changes()).changes[0].user).toBe(userInfo().username);
});

it("pages and filters the jobs", async () => {
  const types = async (query) => {
    const { total, jobs } = (await ok(shop.admin("GET", `/_lookalike/jobs?${query}`))).body;
    return [total, ...jobs.map(({ type }) => type)];
  };
  expect(await types("")).toEqual([3, "backfill", "refresh", "audit"]);
  expect(await types("from=1&size=1")).toEqual([3, "refresh"]);
  expect(await types(`profile=${INDEX}&state=done&type=audit`)).toEqual([1, "audit"]);
  expect(await types("state=failed")).toEqual([0]);
  expect(await types("profile=other")).toEqual([0]);
});

it("logs and reports errors of the cluster without the credentials and signed URLs that they carry", async () => {
  const password = `password-${SECRET}`;
  await shop.start({
    LOOKALIKE_UPSTREAM_USERNAME: "sidecar",
    LOOKALIKE_UPSTREAM_PASSWORD: password,
  });
  const signed = `https://user:${SECRET}@cdn.example/${SECRET}/a.jpg?signature=${SECRET}`;
  await ok(shop.direct("PUT", `/${INDEX}/_mapping`, { properties: { stock: { type: "long" } } }));
  // The real cluster quotes the value that it refuses, and the client attaches the whole request.
  injectFault((incoming) => {
    if (incoming.url.includes("/_search"))
      incoming.url = `/${INDEX}/_search?lenient=false&q=${encodeURIComponent(`stock:"${signed}"`)}`;
  });
  const refused = await shop.admin("GET", `${PROFILE}/status`);
  // As a gateway's error page may, this one quotes the request.
  injectFault(
    ({ url, headers }, response) =>
      url.includes("/_search") && response.writeHead(500).end(`${headers.authorization} ${signed}`),
  );
  const quoted = await shop.admin("GET", `${PROFILE}/models`);

  expect([refused.status, quoted.status]).toEqual([502, 502]);
  expect(refused.text).toContain("https://cdn.example/…");
  for (const text of [quoted.text, shop.logged.join()])
    expect(text).toContain("Basic … https://cdn.example/…");
  const { adminToken, readToken } = shop.sidecar;
  for (const secret of [SECRET, btoa(`sidecar:${password}`), adminToken, readToken])
    expect([refused.text, quoted.text, ...shop.logged].join()).not.toContain(secret);
});
