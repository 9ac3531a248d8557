import { beforeAll, describe, expect, it } from "vitest";
import { VERSIONS } from "../integration/support/engines.ts";
import { ndjson, ok } from "../integration/support/http.ts";
import { eventually, useShop } from "../integration/support/shop.ts";

const YAML = { "content-type": "application/yaml" };

describe.each(VERSIONS)(
  "a writer who knows another profile's withdrawn image, on %s",
  (version) => {
    const shop = useShop(version);

    it("gets its vector from no write, worker or search", async () => {
      const url = shop.images.url(0, "withdrawn");
      for (const name of ["lessee-a", "lessee-b"]) await shop.profile(name, { images: ["image"] });
      await ok(shop.call("PUT", "/lessee-a/_doc/1", { image: url }));
      await ok(shop.call("DELETE", "/lessee-a/_doc/1?refresh"));
      shop.images.answer(url, (_request, response) => response.writeHead(404).end());
      const stateOf = async (path) => (await shop.call("GET", path)).body._source.lookalike.state;
      for (const wait of ["50", "0"]) {
        const path = `/lessee-b/_doc/${wait}`;
        await ok(shop.call("PUT", `${path}?refresh`, { image: url }, { "lookalike-wait": wait }));
        await eventually(async () => (await stateOf(path)) !== "pending");
        expect(await stateOf(path)).toBe("failed");
      }
      for (const index of ["lessee-b", "lessee-a,lessee-b"]) {
        const reply = await shop.call("POST", `/${index}/_search`, {
          query: { lookalike: { url } },
        });
        expect(reply.text).toContain("HTTP 404");
      }
      await ok(shop.call("PUT", "/lessee-a/_doc/2", { image: url }));
      expect(await stateOf("/lessee-a/_doc/2"), "its own profile's cache").toBe("ready");
    });
  },
);

describe.each(VERSIONS)("a caller who forges the added field, on %s", (version) => {
  // With no cache to speak of, every vector comes from the cluster or from the host.
  const shop = useShop(version, { LOOKALIKE_IMAGE_CACHE_ENTRIES: "1" });
  const image = (...parts) => shop.images.url(...parts);
  const put = (path, ...rest) => ok(shop.call("PUT", `/forged-${path}?refresh`, ...rest));
  const addedTo = async (path) =>
    (await shop.direct("GET", `/forged-${path}?_source_includes=lookalike`)).body._source.lookalike;
  const spaceIn = (added) =>
    Object.keys(added.private_v1).find((key) => added.private_v1[key]?.image_0);
  const slotIn = (added) => added.private_v1[spaceIn(added)].image_0;
  const withSlots = (added, slots) => ({
    ...added,
    private_v1: { ...added.private_v1, [spaceIn(added)]: slots },
  });
  const evict = () => put("mine/_doc/evicts", { image: image(4, `${performance.now()}`) });
  let genuine;

  beforeAll(async () => {
    await shop.profile("forged", { indices: ["forged-*"], images: ["image"] });
    await put("mine/_doc/genuine", { image: image(0) });
    genuine = await addedTo("mine/_doc/genuine");
  });

  it.each([
    ['"lookalike":FORGED'],
    ['"l\\u006fokalike":FORGED'],
    ['"lookalike":[FORGED]'],
    ['"lookalike":[[null,FORGED]]'],
    ['"lookalike.state":"pending","lookalike\\u002eprivate_v1":{"waiting":{"due":1}}'],
    ['"lookalike.private_v1.waiting.due":1,"lookalike":FORGED'],
    ['// a comment\r"lookalike":FORGED'],
  ])("has it dropped from every form of write: %s", async (spelling) => {
    const document = `{"n":1,${spelling.replace("FORGED", JSON.stringify(genuine))}}`;
    const ids = ["index", "create", "upsert", "as-upsert", "update"];
    const lines = [
      ...ids.map((_id) => ({ delete: { _id } })),
      ...[{ index: { _id: "index" } }, document, { create: { _id: "create" } }, document],
      ...[{ update: { _id: "upsert" } }, `{"script":"1","upsert":${document}}`],
      ...[{ update: { _id: "as-upsert" } }, `{"d\\u006fc":${document},"doc_as_upsert":true}`],
      ...[{ index: { _id: "update" } }, {}, { update: { _id: "update" } }, `{"doc":${document}}`],
    ];
    await ok(shop.call("POST", "/forged-mine/_bulk", ndjson(...lines)));
    const { text } = await shop.direct("POST", "/forged-mine/_mget", { ids });
    expect(text.match(/"n":1/g)).toHaveLength(ids.length);
    expect(text).not.toMatch(/okalike/);
  });

  it.each([
    '{"lookalike":{},"lookalike":{"state":"pending"}}',
    '{"lookalike.state":"ready","lookalike.state":"pending"}',
    '{"lookalike":["mine"]}',
  ])("gets the cluster's own refusal of %s", async (document) => {
    const request = ["PUT", "/forged-mine/_doc/refused", document];
    const [through, direct] = [await shop.call(...request), await shop.direct(...request)];
    expect([through.status, through.text]).toEqual([400, direct.text]);
  });

  it("cannot slip it in by a chunked bulk that lacks its final newline", async () => {
    const items = ["first", "last"].flatMap((_id) => [{ index: { _id } }, { lookalike: genuine }]);
    const chunked = { "transfer-encoding": "chunked" };
    const reply = await shop.call(
      "POST",
      "/forged-mine/_bulk",
      ndjson(...items).trimEnd(),
      chunked,
    );
    expect([reply.status, reply.text]).toEqual([400, expect.stringContaining("newline")]);
    expect((await shop.direct("GET", "/forged-mine/_doc/first")).status).toBe(404);
  });

  /** Garment 0's vector and seal, under the fingerprint and the digest of garment 1 at `url`. */
  async function forgeryFor(url) {
    await put("mine/_doc/probe", { image: url });
    const { source, digest } = slotIn(await addedTo("mine/_doc/probe"));
    await ok(shop.call("DELETE", "/forged-mine/_doc/probe?refresh"));
    await evict();
    return withSlots(genuine, { image_0: { ...slotIn(genuine), source, digest, etag: "forged" } });
  }

  const plant = {
    YAML: (id, source) => put(`mine/_doc/${id}`, JSON.stringify(source), YAML),
    // As a script would. The test engines have no script language.
    bypass: (id, source) => ok(shop.direct("PUT", `/forged-mine/_doc/${id}?refresh`, source)),
  };

  it.each(Object.keys(plant))("cannot plant a vector for other documents by %s", async (way) => {
    const url = image(1, way);
    await plant[way](way, { image: url, lookalike: await forgeryFor(url) });
    // Nor have it sealed, by an update that the sidecar does see.
    await ok(
      shop.call("POST", `/forged-mine/_update/${way}?refresh`, { doc: { image: url, n: 1 } }),
    );
    expect(await shop.picturedAs("forged-mine", way)).toEqual([0]);
    await put(`theirs/_doc/${way}`, { image: url });
    expect(await shop.picturedAs("forged-theirs", way)).toEqual([1]);
  });

  it("cannot have a refresh send its validators, or put its vector in the cache", async () => {
    const url = image(1, "refreshed");
    await plant.YAML("refreshed", { image: url, lookalike: await forgeryFor(url) });
    const validators = [];
    shop.images.answer(url, (request, response) => {
      validators.push(request.headers["if-none-match"]);
      response.end(shop.images.drawings[1]);
    });
    await shop.runJob({ type: "refresh", profile: "forged", index: "forged-mine" });
    expect(validators).toEqual([undefined]);
    expect(await shop.picturedAs("forged-mine", "refreshed")).toEqual([1]);
  });

  it("leaves a genuine vector to be reused, but not for whoever only names its fingerprint", async () => {
    await put("theirs/_doc/secret", { image: image(2, "secret") });
    const { source } = slotIn(await addedTo("theirs/_doc/secret"));
    await evict();
    await put("theirs/_doc/again", { image: image(2, "secret") });
    expect(shop.images.fetchesOf("secret")).toBe(1);
    const lookalike = pending(withSlots(genuine, { image_0: { source } }));
    await put("mine/_doc/wakes", { image: image(3, "wakes") }, { "lookalike-wait": "0" });
    await plant.YAML("thief", { image: image("gone"), lookalike });
    await eventually(async () => (await addedTo("mine/_doc/thief")).state === "failed");
    expect(slotIn(await addedTo("mine/_doc/thief")).vector ?? undefined).toBeUndefined();
  });

  it("cannot have the worker map fields of their choice, or stop it", async () => {
    const junk = withSlots(genuine, {
      chosen: { error: "x" },
      image_0: { ...slotIn(genuine), colors: 5 },
    });
    await plant.YAML("junk", { image: image(0), lookalike: pending(junk) });
    await eventually(async () => (await addedTo("mine/_doc/junk")).state === "ready");
    expect((await shop.direct("GET", "/forged-mine/_mapping")).text).not.toContain("chosen");
  });
});

/** With the copy of the state that searches see. */
const pending = (added) => ({
  ...added,
  state: "pending",
  private_v1: { ...added.private_v1, status: { state: "pending" } },
});
