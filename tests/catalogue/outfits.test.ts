import { expect, test } from "vitest";
import { readOutfits } from "../../sidecar/catalogue/outfits.ts";

const read = (text, encoding?) => readOutfits(Buffer.from(text), encoding);
const outfits = [
  { items: ["007", "12345678901234567890"], style: "city" },
  { items: ["a", "b", "c"] },
];

test.each([
  '{"items":["007",12345678901234567890],"style":"city"}\n\n["a","b","c"]',
  '{"outfit":1,"sku":"007","style":"city"}\n{"outfit":1,"sku":12345678901234567890}\n{"ids":"a|b|c"}',
  '// spring\n# draft\n{"items":["007",12345678901234567890],"style":"city"}\n["a","b","c"]',
  "[Draft] Looks\nitems,style\n007|12345678901234567890,city\na|b|c,",
  "Our looks\r\n\r\nOutfit ID;Product ID;Style\r\n1;007;city\r\n2;a;\r\n1;12345678901234567890;\r\n2;b;\r\n2;c;\r\n;;\r\n",
  "id,outfit_id,sku,style\n1,x,007,city\n2,x,12345678901234567890,CITY\n3,y,a,\n4,y,b,\n5,y,c,",
  "\ufeffstyle,Item 1,Item 2,Item 3\ncity,007,12345678901234567890\n,a,b,c",
  `id,items,label\n1,007 12345678901234567890,city\n2,"['a', 'b', 'c']",`,
])("reads %j", async (text) => {
  expect(await read(text)).toEqual({ outfits, problems: [] });
});

test("names the lines that it leaves out", async () => {
  const json = await read('["a","b"]\n["a",\n{"items":[{"id":1}]}\n{"name":"x"}');
  expect(json.outfits).toHaveLength(1);
  expect(json.problems.map(({ line }) => line)).toEqual([2, 3, 4]);
  const csv = await read("outfit,item,style\n1,a,x\n1,b,y\n,c,\n1,4.2E+12,\n1,d,x,extra");
  expect(csv.outfits).toEqual([{ items: ["a"], style: "x" }]);
  expect(csv.problems.map(({ cause }) => cause).join()).toMatch(/style.*outfit_id.*rounded.*cells/);
});

test.each([
  ["", /empty/],
  ["a,b\nc,d", /outfit_id,product_id/],
  ["product_id\na\nb", /Line 2: The product has no outfit_id/],
  ['[\n  ["a"\n', /one JSON value/],
  ["outfit_id,product_id,sku\n1,a,x\n1,b,y", /Both product_id and sku/],
  [Buffer.from("items\né|a", "latin1"), /not utf-8/],
])("refuses %j", (text, reason) => expect(read(text)).rejects.toThrow(reason));
