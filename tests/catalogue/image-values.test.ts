import { resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { localPathOf, splitImages } from "../../sidecar/catalogue/image-values.ts";

const urls = [
  "https://cdn.example/w_200,h_200/a.jpg",
  "https://cdn.example/fetch/w_1,q_2/https://shop.example/b.png",
  "//cdn.example/c.jpg,w_100",
  "http://cdn.example/d?crop=1,2;3|4",
];
const files = ["photos/red hat.jpg", "photos\\a,b.PNG", "c.webp"];

test.each([[urls], [files]])("joined images come apart again (%#)", (images) => {
  const property = fc.property(
    fc.array(fc.constantFrom(...images), { minLength: 1, maxLength: 4 }),
    fc.constantFrom(",", ", ", ";", " | ", "|", " ", "\n"),
    (chosen, separator) => {
      expect(splitImages(chosen.join(separator))).toEqual(chosen);
      expect(splitImages(chosen.join(separator) + separator)).toEqual(chosen);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ['["a,1.jpg", "b.jpg"]', ["a,1.jpg", "b.jpg"]],
  ["['a.jpg']", ["a.jpg"]],
  ["[]", []],
])("a cell may hold the list %s", (cell, images) => {
  expect(splitImages(cell)).toEqual(images);
});

test("paths are relative to the catalogue, and URLs are not paths", () => {
  expect(localPathOf("photos\\a.jpg", "/shop")).toBe(resolve("/shop/photos/a.jpg"));
  for (const url of [...urls, "HTTPS://cdn.example/a", "/_lookalike/images/ab12"]) {
    expect(localPathOf(url, "/shop")).toBeUndefined();
  }
});
