import { expect, test } from "vitest";
import { folderWith, read, readFile } from "./files.ts";

const jsonl = (lines, options?) =>
  readFile(
    "shop.jsonl",
    lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\n"),
    options,
  );

test("JSON numbers keep their spelling, in ids too", async () => {
  const line = '{"id":9007199254740993,"price":10.0,"big":1e400,"note":"a\u2028b","image":"a.jpg"}';
  expect(await jsonl([line])).toMatchObject({ ids: ["9007199254740993"], json: [line] });
});

test("a CRLF that straddles two chunks of the file is one line end", async () => {
  const first = '{"id":1,"image":"a.jpg"}'.padEnd(65_535);
  const { products } = await jsonl([`${first}\r`, { id: 2 }]);
  expect(products.map((product) => product.line)).toEqual([1, 2]);
});

test("bad lines and bad ids are reported, and the rest is read", async () => {
  const { ids, problems, total } = await jsonl([
    { SKU: "a", image: "a.jpg" },
    "",
    '{"SKU": "b",',
    "[1]",
    { image: "c.jpg" },
    { SKU: "a", image: "d.jpg" },
    { SKU: "é".repeat(257) },
    { SKU: "z" },
  ]);
  expect([ids, total]).toEqual([["a", "z"], 7]);
  expect(problems).toMatchObject([
    { line: 3, cause: "The line is not valid JSON" },
    { line: 4, cause: "The line is not a JSON object" },
    { line: 5, cause: "The product has no SKU" },
    { line: 6, id: "a", cause: "The id is repeated", detail: "kept line 1" },
    { line: 7, cause: "The id is longer than 512 bytes" },
  ]);
});

test("_id names the product and is left out of it", async () => {
  const found = await jsonl([{ id: 1, _id: "x", image: "a.jpg" }]);
  expect(found).toMatchObject({ ids: ["x"], json: ['{"id":1,"image":"a.jpg"}'] });
});

test("made-up ids are distinct, and outlive a change of price and order", async () => {
  const before = await jsonl([{ image: "a", price: 1 }, { image: "a" }, { image: "b" }]);
  const after = await jsonl([{ image: "b" }, { image: "a", price: 2 }, { image: "a" }]);
  expect(new Set(before.ids).size).toBe(3);
  expect(after.ids).toEqual([before.ids[2], before.ids[0], before.ids[1]]);
});

test("image fields are found by name, through objects and arrays", async () => {
  const product = { imageUrl: "a", images: [{ src: "b", alt: "x" }], photos: 2, image_alt: "y" };
  expect((await jsonl([product])).imageFields).toEqual(["imageUrl", "images.src"]);
});

test("the survey sees that a field holds both whole numbers and decimals", async () => {
  const { fields } = await jsonl([{ image: "a", offers: [{ price: 20 }, { price: 19.99 }] }]);
  expect(fields.get("offers.price")).toEqual(new Set(["integer", "decimal"]));
});

test.each([
  [{}, /give --image-field. Its fields are ref, shot/],
  [{ imageFields: ["gallery.url"] }, /no images in gallery.url, .* Its fields are ref, shot/],
  [{ imageFields: ["shot"], idField: "code" }, /has no field code/],
])("a missing field is an error that lists the file's own (%j)", async (options, message) => {
  await expect(jsonl([{ ref: 1, shot: "a.jpg" }], options)).rejects.toThrow(message);
});

test("products that bring their own vectors need no image", async () => {
  const found = await jsonl([{ ref: 1, embedding: [0.5] }], { imageFields: [], idField: "Ref" });
  expect(found.ids).toEqual(["1"]);
});

test("a folder is its visible image files", async () => {
  const names = ["hats/red_wool-hat.JPG", "a.png", ".b.png", ".cache/c.png", "notes.txt"];
  const folder = folderWith(Object.fromEntries(names.map((name) => [name, ""])));
  expect((await read(folder, { imageFields: ["hero"] })).products).toEqual([
    { id: "a.png", source: { title: "a", hero: "a.png" } },
    { id: names[0], source: { title: "red wool hat", hero: names[0] } },
  ]);
});

test("a folder with items.jsonl is that file", async () => {
  const folder = folderWith({ "items.jsonl": '{"id":"1","image":"a.png"}', "b.png": "" });
  expect(await read(folder)).toMatchObject({ ids: ["1"], folder });
});

test("what is not a catalogue is refused with the reason", async () => {
  await expect(read(`${folderWith({})}/absent.csv`)).rejects.toThrow(/no such file/);
  await expect(read(folderWith({}))).rejects.toThrow(/holds no products/);
  await expect(readFile("shop.xlsx", "")).rejects.toThrow(/give a folder, or a .jsonl/);
  await expect(jsonl(["[", "1", "]"])).rejects.toThrow(/Line 1: the file is one JSON value/);
  await expect(jsonl(['{"price": NaN}'])).rejects.toThrow(
    /Line 1: .* not valid JSON .*null for NaN/,
  );
});

test("comments are skipped, and a price in quotes is pointed out", async () => {
  const found = await jsonl(["// spring", "# draft", { id: 1, image: "a.jpg", price: "19.99" }]);
  expect(found).toMatchObject({ products: [{ id: "1", line: 3 }], problems: [] });
  expect(found.warnings).toEqual([expect.stringMatching(/price is text.*line 3 has "19.99"/)]);
});
