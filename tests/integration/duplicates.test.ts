import { describe, expect, test } from "vitest";
import { commandFor } from "./support/commands.ts";
import { MAIN_VERSIONS } from "./support/engines.ts";
import { idsOf, ndjson, ok } from "./support/http.ts";
import { useShop } from "./support/shop.ts";

describe.each(MAIN_VERSIONS)("duplicates and placeholders on %s", (version) => {
  const shop = useShop(version);
  const image = (...given) => shop.images.url(...given);
  const load = (index, documents) =>
    ok(
      shop.call(
        "POST",
        `/${index}/_bulk?refresh`,
        ndjson(
          ...Object.entries(documents).flatMap(([_id, document]) => [{ index: { _id } }, document]),
        ),
      ),
    );
  const groupsOf = async (profile) =>
    (await ok(shop.admin("GET", `/_lookalike/profiles/${profile}/duplicates`))).body.groups.map(
      ({ members }) => members.map(({ id }) => id).sort(),
    );

  test("an admin finds a placeholder, marks it, and takes that back", async () => {
    await ok(shop.direct("PUT", "/twins", { settings: { number_of_shards: 2 } }));
    await shop.profile("twins", { images: ["image"] });
    await load("twins", {
      a: { image: image(1) },
      a_again: { image: image(1, "copy") },
      repeats_itself: { image: [image(2), image(2, "copy")] },
      bare1: { image: image(0) },
      bare2: { image: image(0, "other") },
      partly: { image: [image(3), image(0)] },
      none: {},
    });
    const { result } = await shop.runJob({ type: "find_duplicates", profile: "twins" });
    expect(result).toEqual({ groups: 2, products: 5, largest_group: 3 });
    expect(await groupsOf("twins")).toEqual([
      ["bare1", "bare2", "partly"],
      ["a", "a_again"],
    ]);

    const found = async () =>
      idsOf(
        await shop.call("POST", "/twins/_search", { query: { lookalike: { url: image(0) } } }),
      ).sort();
    const everything = await found();
    const fetched = shop.images.fetched.length;
    const path = "/_lookalike/profiles/twins/placeholders/no-photo";
    const lookalike = async (...args) =>
      (await commandFor(shop)(...args, "--index", "twins")).stdout;
    expect(await lookalike("duplicates", "list", "--size", "1")).toMatch(
      /3 in twins: .*partly \(image_1\)/,
    );
    expect(
      await lookalike("placeholders", "add", "no-photo", "partly", "--slot", "image_1"),
    ).toContain("backfill done");
    expect(shop.images.fetched).toHaveLength(fetched);
    await shop.start();
    await load("twins", { bare3: { image: image(0, "new") } });
    expect(await found()).toEqual(["a", "a_again", "partly", "repeats_itself"]);
    expect(await shop.picturedAs("twins", "partly")).toEqual([3]);
    expect((await shop.call("GET", "/twins/_source/bare1")).body.lookalike).toEqual({
      state: "failed",
      error: "[image]: The image is the placeholder [no-photo]",
    });
    expect((await shop.admin("PUT", path, { url: image(0) })).status).toBe(409);

    expect(await lookalike("placeholders", "delete", "no-photo")).toContain("backfill done");
    expect(await found()).toEqual([...everything, "bare3"].sort());
    expect(await shop.count("twins", "lookalike.state:ready")).toBe(7);
  });

  test("both work on a shop's own vectors, and name what is wrong", async () => {
    await shop.profile("pairs", { vector: { field: "v", dims: 3 } });
    const mark = (body) => shop.admin("PUT", "/_lookalike/profiles/pairs/placeholders/blank", body);
    await load("pairs", {
      a: { v: [1, 0, 0], n: 1 },
      b: { v: [1, 0.05, 0], n: 2 },
      c: { v: [1, 0.3, 0], n: 3 },
      d: { v: [0, 0, 1], n: 4 },
    });
    const find = async (options) => {
      expect(
        await shop.runJob({ type: "find_duplicates", profile: "pairs", ...options }),
      ).toMatchObject({ state: "done" });
      return groupsOf("pairs");
    };
    expect(await find({})).toEqual([["a", "b"]]);
    expect(await find({ min_similarity: 0.95, query: { range: { n: { gt: 1 } } } })).toEqual([
      ["b", "c"],
    ]);

    expect((await mark({ id: "z" })).body.error.reason).toContain("no document has the id [z]");
    expect((await mark({ id: "a", slot: "x" })).body.error.reason).toContain("is one of [v_0]");
    expect((await mark({})).body.error.reason).toContain("give one of");
    await shop.finished((await ok(mark({ vector: [2, 0, 0] }))).body.job);
    expect(
      idsOf(
        await shop.call("POST", "/pairs/_search", { query: { lookalike: { vector: [1, 0, 0] } } }),
      ),
    ).toEqual(["c", "d"]);
  });
});
