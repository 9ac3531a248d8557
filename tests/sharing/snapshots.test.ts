import fc from "fast-check";
import pino from "pino";
import { describe, expect, it, onTestFinished } from "vitest";
import { createCipher } from "../../sidecar/fleet/cipher.ts";
import { createFollower } from "../../sidecar/fleet/follower.ts";
import { createPublisher } from "../../sidecar/fleet/publisher.ts";
import { createSharedFacts } from "../../sidecar/fleet/shared-facts.ts";
import { packTable, unpackTable } from "../../sidecar/fleet/snapshot.ts";
import { ownerOf } from "../../sidecar/fleet/team.ts";
import { openDatabase } from "../../sidecar/store/database.ts";
import { createFactStore } from "../../sidecar/store/index-facts.ts";
import { createProfileStore } from "../../sidecar/store/profiles.ts";

const log = pino({ enabled: false });
const seeded = { seed: 1, numRuns: 50 };

function database() {
  const opened = openDatabase(undefined);
  onTestFinished(() => void opened.$client.close());
  return opened;
}

describe("a snapshot's parts", () => {
  it("give back the rows that were packed", async () => {
    const text = fc.string({ unit: "grapheme" });
    const value = fc.oneof(
      fc.constant(null),
      fc.integer(),
      text,
      text.map((each) => each.repeat(3_000)),
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    );
    const property = fc.asyncProperty(fc.array(fc.record({ a: value, b: value })), async (rows) => {
      const { pages, parts } = packTable(rows);
      expect(await unpackTable(pages, async (name) => parts.get(name))).toEqual(rows);
    });
    await fc.assert(property, seeded);
  });

  it("cut a large value between the bytes of a character without harm", async () => {
    const rows = [{ file: "€".repeat(800_000) }];
    const { pages, parts } = packTable(rows);
    expect(parts.size).toBe(4);
    expect(await unpackTable(pages, async (name) => parts.get(name))).toEqual(rows);
  });

  it("change in one page when a row is added among many", () => {
    const rows = Array.from({ length: 5_000 }, (_, id) => ({ id }));
    const before = packTable(rows).pages;
    const after = packTable(rows.toSpliced(100, 0, { id: -1 })).pages;
    expect(before.length).toBeGreaterThan(10);
    expect(after.filter((page) => !before.includes(page))).toHaveLength(1);
  });

  it("cannot be changed, or read with another key", () => {
    const text = createCipher("one").encrypt(Buffer.from("profile"));
    expect(`${createCipher("one").decrypt(text)}`).toBe("profile");
    expect(() => createCipher("two").decrypt(text)).toThrow();
    const bytes = Buffer.from(text, "base64");
    bytes[13] ^= 1;
    expect(() => createCipher("one").decrypt(bytes.toString("base64"))).toThrow();
  });
});

describe("a follower that is sent a bad snapshot", () => {
  const model = { version: 1, id: "m", dims: 2, origin: { folder: "/m" }, files: [] };
  const escaping = { ...model, files: [{ name: "../x", bytes: 1, sha256: "0".repeat(64) }] };
  const pins = JSON.stringify({ version: 1, active: { model: escaping } });
  it.each([
    ["update profiles set definition = '{}'", /indices/],
    [`update profiles set pins = '${pins}'`, /leads out of its folder/],
    ["alter table profiles add later text", /another release/],
    [
      "insert into codebooks values ('a', 's', 1, 4, 1, 2, 'active', '', 0, 0, 0, x'00')",
      /does not have 2 centroids/,
    ],
    [
      "insert into color_models (id, profile, active, file, report, created_at) values ('c', 'a', 1, '{}', '{}', 0)",
      /./,
    ],
  ])("keeps the whole of its last one: %s", async (harm, reason) => {
    const [source, copy] = [database(), database()];
    const parts = new Map();
    let head;
    const state = {
      readHead: async () => head,
      writeHead: async (next) => (head = next),
      addParts: async (added) => {
        for (const [name, content] of added) parts.set(name, content);
      },
      readPart: async (name) => parts.get(name),
      keepOnlyParts: async () => {},
    };
    const primary = createPublisher({ state, database: source, self: { id: "p", name: "p" }, log });
    const follower = createFollower({ state, database: copy, onLoaded: () => {}, log });
    const publish = (name) => {
      createProfileStore(source).put({ name, indices: [name], images: ["image"] }, { version: 1 });
      if (name === "b") source.$client.exec(harm);
      return primary.step([]).then(() => follower.step([]));
    };
    await publish("a");
    await expect(publish("b")).rejects.toThrow(reason);
    expect(follower.snapshot()).toBe(1);
    expect(createProfileStore(copy).list()).toMatchObject([{ name: "a" }]);
  });
});

describe("what a follower has learnt", () => {
  it("is told until a snapshot holds it, and is never made less strict by another", () => {
    const own = database();
    const facts = createSharedFacts(own, createFactStore(own), false);
    facts.store.update("index", { versioning: "external" });
    facts.hear([["index", "internal"]]);
    expect(facts.store.get("index").versioning).toBe("external");

    const first = facts.toTell(true);
    facts.store.update("index", { versioning: "external_gte" });
    first.sent();
    expect(facts.isUrgent()).toBe(true);
    facts.toTell(true).sent();
    expect(facts.isUrgent()).toBe(false);

    createFactStore(own).update("index", { versioning: "external" });
    expect(facts.toTell(true).learnt).toEqual([["index", "external_gte"]]);
    createFactStore(own).update("index", { versioning: "external_gte" });
    expect(facts.toTell(true).learnt).toEqual([]);
  });
});

it("only a lost member's documents change hands", () => {
  const members = fc.uniqueArray(fc.uuid(), { minLength: 2, maxLength: 6 });
  const property = fc.property(members, fc.string(), ([lost, ...rest], id) => {
    const before = ownerOf(id, [lost, ...rest]);
    const after = ownerOf(id, rest.toReversed());
    expect(rest).toContain(after);
    expect([lost, after]).toContain(before);
  });
  fc.assert(property, seeded);
});
