import { setTimeout } from "node:timers/promises";
import { expect, inject, it, onTestFinished } from "vitest";
import { createClusterClient } from "../../sidecar/cluster/client.ts";
import { createConditionalWriter } from "../../sidecar/indexing/background/conditional-write.ts";
import { createDocumentReader } from "../../sidecar/indexing/background/read-documents.ts";
import { createWriteOrder } from "../../sidecar/indexing/write-order.ts";

const { signal } = new AbortController();

/** One externally versioned product, and a rewrite of it whose bulk waits for `meanwhile`. */
async function rewriting(name, gcDeletesMs) {
  const client = createClusterClient({ nodes: Object.values(inject("engines"))[0].split(",") });
  onTestFinished(() => client.indices.delete({ index: name }).finally(() => client.close()));
  const settings = { gc_deletes: `${gcDeletesMs}ms`, number_of_shards: 2 };
  await client.indices.create({ index: name, settings, wait_for_active_shards: 1 });
  const product = { index: name, id: "1" };
  await client.index({ ...product, version: 7, version_type: "external", document: { price: 1 } });

  const layout = { profile: { name }, space: { id: "model" }, fields: [] };
  const index = { name, uuid: name, layout, gcDeletesMs };
  const read = createDocumentReader(client, async () => undefined);
  const [document] = await read(index, [{ id: "1" }], { withSource: true, signal });
  const rewrite = (meanwhile) => {
    const request = (...call) => meanwhile().then(() => client.transport.request(...call));
    return createConditionalWriter({
      client: { search: client.search.bind(client), transport: { request } },
      read,
      hidesVectors: async () => undefined,
      coverage: { current: async () => ({ covered: [index] }) },
      mappings: { ensure: async () => {} },
      versionings: { learn: () => {}, safetyOf: () => ({ method: "same_version" }) },
      order: createWriteOrder(),
      sizeLimit: async () => Infinity,
    })(index, [{ document, patch: { state: "ready" } }], signal);
  };
  return { client, product, rewrite };
}

it.each(["late-plain", "late-{odd}'é"])("rewrites [%s] when it is in time", async (name) => {
  const { client, product, rewrite } = await rewriting(name, 60_000);
  expect(await rewrite(async () => {})).toMatchObject([{ result: "written" }]);
  expect(await client.get(product)).toMatchObject({
    _version: 7,
    _source: { price: 1, lookalike: { state: "ready" } },
  });
});

it("revives nothing with a rewrite that arrives after a delete has been forgotten", async () => {
  const { client, product, rewrite } = await rewriting("late-deleted", 1_000);
  const refusal = await rewrite(async () => {
    await client.delete({ ...product, version: 8, version_type: "external" });
    await setTimeout(1_500);
  }).catch((error) => error);
  expect(await client.exists(product)).toBe(false);
  expect(refusal).toMatchObject({ passing: true, message: expect.stringMatching(/too late/) });
});
