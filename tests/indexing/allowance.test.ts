import { expect, it } from "vitest";
import { createAllowance } from "../../sidecar/indexing/allowance.ts";
import { keepInFull } from "../../sidecar/indexing/in-full.ts";

const limits = { items: 3, images: 3 };
const codeOf = (pending) => pending.then(() => "admitted").catch(({ code }) => code);

it("tells a bulk that can never fit from one that must wait, and frees what each held", async () => {
  const within = createAllowance(limits);
  const holding = (count) => codeOf(within(async (share) => share.hold("items", count)));
  expect(await holding(4)).toBe("body_too_large");
  await within(async (share) => {
    share.hold("items", 2);
    expect([await holding(2), await holding(1)]).toEqual(["overloaded", "admitted"]);
  });
  expect(await holding(3)).toBe("admitted");
});

it("takes nothing for work that outlives its write", async () => {
  const within = createAllowance(limits);
  const late = await within(async (share) => share);
  expect(late.take("images", 3)).toBe(false);
  expect(await within(async (share) => share.take("images", 3))).toBe(true);
});

it("leaves images past the limit to the worker, and refuses them only where it may not write", async () => {
  const document = { layout: { profile: {} } };
  const keep = (deferrable) =>
    createAllowance(limits)((share) =>
      keepInFull(
        { share, kept: { images: 0, urlBytes: 0 } },
        [1, 2, 3, 4, 5],
        () => [{ document, values: [] }],
        deferrable,
      ),
    );
  const { documents, rest } = await keep(true);
  expect([documents.length, [...rest]]).toEqual([3, [4, 5]]);
  expect(await codeOf(keep(false))).toBe("overloaded");
});
