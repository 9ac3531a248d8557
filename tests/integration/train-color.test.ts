import { beforeAll, describe, expect, test } from "vitest";
import { drawGarment, garments } from "../../sidecar/demo/garments.ts";
import { commandFor } from "./support/commands.ts";
import { MAIN_VERSIONS } from "./support/engines.ts";
import { ndjson, ok } from "./support/http.ts";
import { eventually, useShop } from "./support/shop.ts";

const FRENCH = { red: "Rouge", blue: "Bleu Marine", green: "Vert", yellow: "Doré" };
const RARE = 5;

describe.each(MAIN_VERSIONS)("train_color on %s", (version) => {
  const shop = useShop(version);
  const lookalike = commandFor(shop);
  const wearing = (color) => garments().filter(({ colour }) => colour === color);
  const products = [
    ...["red", "blue", "green"].flatMap(wearing),
    ...wearing("yellow").slice(0, RARE),
  ];
  const fields = { color: "couleur", title: "nom" };

  beforeAll(async () => {
    const mappings = {
      dynamic: false,
      properties: { nom: { type: "text" }, image: { type: "keyword" } },
    };
    await ok(shop.direct("PUT", "/mode", { mappings, settings: { number_of_shards: 2 } }));
    await shop.profile("mode", { images: ["image"], fields });
    const lines = [];
    for (const garment of products) {
      const [image, bytes] = [shop.images.url(garment.id), await drawGarment(garment)];
      shop.images.answer(image, (_, response) => response.end(bytes));
      const couleur = FRENCH[garment.colour];
      // The last two words hold color words without being any.
      lines.push(
        { index: { _id: garment.id } },
        { image, couleur, nom: `Habit ${couleur}, ouvert, infrarouge` },
      );
    }
    await ok(shop.call("POST", "/mode/_bulk?refresh", ndjson(...lines)));
  });
  const train = (options) => shop.runJob({ type: "train_color", profile: "mode", ...options });
  const facets = async () => {
    const aggs = { colors: { terms: { field: "lookalike.color", order: { _key: "asc" } } } };
    const { body } = await shop.call("POST", "/mode/_search", { size: 0, aggs });
    return Object.fromEntries(
      body.aggregations.colors.buckets.map(({ key, doc_count }) => [key, doc_count]),
    );
  };

  test("learns the names in the color field, keeps its report, and can be rolled back", async () => {
    const before = await facets();
    const fetched = shop.images.fetched.length;
    const { result } = await train({ activate: true });
    expect(result.names.toSorted()).toEqual(["bleu marine", "rouge", "vert"]);
    expect(result).toMatchObject({
      labels: { field: products.length, titles: 0 },
      not_learnt: { doré: RARE },
    });
    expect(result.precision).toBeGreaterThanOrEqual(0.9);
    expect(result.confusion.counts.flat().reduce((sum, count) => sum + count)).toBe(
      result.products.test,
    );
    await shop.finished(result.retag_job);
    expect(shop.images.fetched).toHaveLength(fetched);
    expect(
      await shop.count("mode", 'nom:marine AND lookalike.color:"bleu marine"'),
    ).toBeGreaterThanOrEqual(wearing("blue").length - 1);
    expect(Object.keys(await facets())).toEqual(["bleu marine", "rouge", "vert"]);

    await shop.start();
    await ok(
      shop.call("PUT", "/mode/_doc/new", { image: shop.images.url(wearing("green")[0].id) }),
    );
    expect((await shop.call("GET", "/mode/_source/new")).body.lookalike.color).toBe("vert");
    await ok(shop.call("DELETE", "/mode/_doc/new"));
    const path = `/_lookalike/profiles/mode/color/models/${result.model}`;
    expect((await shop.admin("GET", path)).body).toMatchObject({
      curve: result.curve,
      confusion: result.confusion,
    });
    expect((await shop.admin("DELETE", path)).status).toBe(409);

    expect((await lookalike("color", "show", "--index", "mode")).stdout).toContain(
      `model ${result.model}`,
    );
    expect((await lookalike("color", "use", "default", "--index", "mode")).stdout).toContain(
      "retag done",
    );
    expect(await facets()).toEqual(before);
    await ok(shop.admin("DELETE", path));
  });

  test("learns from titles that hold exactly one color word, and from corrections", async () => {
    const [corrected, twoWords] = wearing("red");
    await ok(
      shop.call("POST", `/mode/_update/${twoWords.id}`, { doc: { nom: "Habit rouge et vert" } }),
    );
    await lookalike("color", "correct", corrected.id, "red", "--index", "mode");
    const names = ["--names", "rouge", "vert", "bleu=marine", "bleu", "rouge=red"];
    const { stdout } = await lookalike(
      "color",
      "train",
      "--index",
      "mode",
      "--sources",
      "titles",
      "--json",
      ...names,
    );
    const { result } = JSON.parse(stdout);
    expect(result.labels).toEqual({ corrections: 1, field: 0, titles: products.length - RARE - 2 });
    expect(result.names.toSorted()).toEqual(["bleu", "rouge", "vert"]);
    expect(result.not_learnt).toEqual({});
    expect(result.precision).toBeGreaterThanOrEqual(0.9);
    expect((await shop.admin("GET", "/_lookalike/profiles/mode/color")).body).toMatchObject({
      model: "default",
      trained: [{ id: result.model }],
    });
  });

  test("gives no tag to the colors that no name covers", async () => {
    const { result } = await train({
      sources: ["titles"],
      names: ["rouge", "marine"],
      activate: true,
    });
    expect(result.confusion.rows).toContain("(other)");
    await shop.finished(result.retag_job);
    expect(
      await shop.count("mode", "nom:vert AND NOT nom:rouge AND lookalike.color:*"),
    ).toBeLessThanOrEqual(1);
    expect(await shop.count("mode", "nom:marine AND lookalike.color:marine")).toBeGreaterThan(20);
  });

  test("too few labels gets a message that says how many are needed", async () => {
    const { state, error } = await train({ query: { match: { nom: "marine doré" } } });
    expect(state).toBe("failed");
    expect(error).toContain("at least 2 colors with 20 labelled products each");
    expect(error).toContain(`bleu marine ${wearing("blue").length}, doré ${RARE}`);
  });

  test("a cancelled training leaves no model", async () => {
    const trained = async () =>
      (await shop.admin("GET", "/_lookalike/profiles/mode/color")).body.trained;
    const before = await trained();
    const id = await shop.startJob({ type: "train_color", profile: "mode", activate: true });
    await eventually(async () => (await shop.job(id)).state === "running");
    await ok(shop.admin("POST", `/_lookalike/jobs/${id}/cancel`));
    // Jobs that only read run one at a time, so the first has ended when this one has.
    await train({ query: { match_none: {} } });
    expect(await trained()).toEqual(before);
  });
});
