import { expect, it } from "vitest";
import { createItemAllowance } from "../../sidecar/indexing/item-allowance.ts";

it("tells a bulk that is too large from one that must wait, and frees what each held", async () => {
  const withAllowance = createItemAllowance(3);
  const holding = (count, meanwhile) =>
    withAllowance(async (hold) => {
      for (let at = 0; at < count; at++) hold(at);
      return meanwhile?.();
    }).catch(({ code }) => code);
  expect(await holding(4)).toBe("body_too_large");
  expect(await holding(2, () => holding(2))).toBe("overloaded");
  expect(await holding(3, () => "taken")).toBe("taken");
});
