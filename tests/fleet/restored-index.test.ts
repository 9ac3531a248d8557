import { expect, it } from "vitest";
import { ok } from "../integration/support/http.ts";
import { eventually } from "../integration/support/shop.ts";
import { useFleet } from "./support/fleet.ts";

const fleet = useFleet("restored-index");

it("publishes again over a state index from before a restart and several changes", async () => {
  const { primary, follower, direct, state, images } = fleet;
  await fleet.start();
  await ok(direct("POST", `/${state}/_refresh`));
  const earlier = (await ok(direct("GET", `/${state}/_search?size=1000`))).body.hits.hits;
  await primary.start();
  for (const name of ["restored-hats", "restored-bags"]) await fleet.profile(name);
  const { snapshot } = await fleet.sidecars();

  for (const { _id, _source } of earlier) await ok(direct("PUT", `/${state}/_doc/${_id}`, _source));
  await eventually(async () => {
    const { body } = await direct("GET", `/${state}/_doc/head`);
    return body._source.number > snapshot;
  });
  await follower.start();
  for (const [id, { call }] of [primary, follower].entries()) {
    await ok(call("PUT", `/restored-bags/_doc/${id}`, { image: images.url(id) }));
    expect((await fleet.stored("restored-bags", id))._source.lookalike.state).toBe("ready");
  }
});
