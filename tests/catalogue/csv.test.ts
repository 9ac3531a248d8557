import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readFile } from "./files.ts";

const csv = (content, options?) => readFile("shop.csv", content, options);
const clean = "id,title,price,image_url\n007,Café shirt,20,a.jpg\n008,Hat,19.99,b.jpg\n";

describe("files as people save them", () => {
  test.each([
    ["a clean file", clean],
    ["a byte-order mark", `\ufeff${clean}`],
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["CR alone", clean.replaceAll("\n", "\r")],
    ["semicolons", clean.replaceAll(",", ";")],
    ["tabs", clean.replaceAll(",", "\t")],
    ["spaces around cells", clean.replaceAll(",", " , ")],
    ["empty rows", clean.replaceAll("\n", "\n\n,,,\n")],
    ["a delimiter that ends each line", clean.replaceAll("\n", ",\n")],
    ["a title that sounds like a column", `Product photos\nExported 3 May, 2024\n\n${clean}`],
    ["headers in another case", clean.replace(/.*/, "ID,Title,PRICE,Image URL")],
    ["the header again", `${clean}id,title,price,image_url\n`],
    ["UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le"), { encoding: "utf-16" }],
    ["Windows-1252", Buffer.from(clean, "latin1"), { encoding: "windows-1252" }],
  ])("%s", async (_name, content, options?) => {
    expect(await csv(content, options)).toMatchObject({
      ids: ["007", "008"],
      json: [
        '{"id":"007","title":"Café shirt","price":20.0,"image_url":"a.jpg"}',
        '{"id":"008","title":"Hat","price":19.99,"image_url":"b.jpg"}',
      ],
      problems: [],
      warnings: [],
    });
  });

  test("any quoted text comes back, with the line on which its row starts", async () => {
    const text = fc.string({ unit: fc.constantFrom(...'aé,;\t|"\n \u2028') }).map((t) => `<${t}>`);
    const property = fc.asyncProperty(
      fc.array(text, { minLength: 1 }),
      fc.constantFrom(",", ";", "\t"),
      fc.constantFrom("\n", "\r\n"),
      async (titles, delimiter, newline) => {
        const rows = titles.map((title, id) => [id, `"${title.replaceAll('"', '""')}"`, "a.jpg"]);
        const lines = [["id", "title", "image"], ...rows].map((row) => row.join(delimiter));
        const { products } = await csv(lines.join("\n").replaceAll("\n", newline));
        expect(products.map((product) => product.source.title)).toEqual(titles);
        expect(products.at(-1).line).toBe(lines.slice(0, -1).join("\n").split("\n").length + 1);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("columns take the spelling of the fields that the index uses", async () => {
    const options = { imageFields: ["heroShot"], knownFields: ["ProductName"] };
    const { json } = await csv("Hero Shot,product name,salePrice\na.jpg,Hat,3", options);
    expect(json).toEqual(['{"heroShot":"a.jpg","ProductName":"Hat","salePrice":3}']);
  });
});

test("a bad line costs only itself", async () => {
  const { ids, problems, products } = await csv(
    [
      "id,title,image",
      '1,"Shirt,a.jpg',
      '2,"Hat",b.jpg',
      "3,Red, long,c.jpg",
      '4,32" jeans,d.jpg',
      "5,e.jpg",
      '6,"Never closed,f.jpg',
      "7,Sock,g.jpg",
      "Total,7,",
    ].join("\n"),
  );
  expect(ids).toEqual(["2", "4", "7"]);
  expect(products[1].source.title).toBe('32" jeans');
  expect(problems).toMatchObject([
    { line: 2, cause: expect.stringContaining("quote") },
    { line: 4, detail: "4 cells for 3 columns" },
    { line: 6, detail: "2 cells for 3 columns" },
    { line: 7, cause: expect.stringContaining("quote") },
    { line: 9, cause: expect.stringContaining("total") },
  ]);
});

test.each([
  ["1,Hat,a.jpg\n2,Cap,b.jpg", /no header .* --image-field/],
  ["id,image,Size,size\n1,a.jpg,S,M", /line 1: two columns are named size/],
  ["id,image\n", /holds no products/],
  [Buffer.from(clean, "latin1"), /line \d is not utf-8 text.*--encoding/],
  [Buffer.from(`id,image\n${"1,a.jpg\n".repeat(20_000)}2,é.jpg`, "latin1"), /line 20002 is not/],
])("a file that cannot be read says why (%#)", async (content, message) => {
  await expect(csv(content)).rejects.toThrow(message);
});

test("an id keeps its zeros behind a spreadsheet's guard, and a rounded one is refused", async () => {
  const rows = ['="007"', `"=""008"""`, "'009", "4.00638E+12", "'90"].map((id) => `${id}\ta.jpg`);
  const { ids, problems } = await readFile("feed.txt", ["id\timage", ...rows].join("\r\n"));
  expect(ids).toEqual(["007", "008", "009", "'90"]);
  expect(problems).toMatchObject([{ line: 5, cause: expect.stringContaining("rounded") }]);
});

test("Windows' own encoding is read when it is named", async () => {
  const bytes = Buffer.from("image,title\na.jpg,caf\xe9 \x80", "latin1");
  expect((await csv(bytes, { encoding: "windows-1252" })).products[0].source.title).toBe("café €");
});

describe("column types", () => {
  async function column(cells, options?, name = "size") {
    const rows = cells.map((cell) => `a.jpg;${cell}`);
    const { json, warnings } = await csv([`image;${name}`, ...rows].join("\n"), options);
    return { values: json.map((text) => /^[^,]*,"\w+":(.*)}$/.exec(text)?.[1]), warnings };
  }

  test.each([
    [["1", "-20", ""], {}, ["1", "-20", undefined]],
    [["20", "19.90", ".5", "1e-05"], {}, ["20.0", "19.90", "0.5", "1.0e-05"]],
    [["1,250.50", "1,234,567"], {}, ["1250.50", "1234567.0"]],
    [["1.250", "0.5"], {}, ["1.250", "0.5"]],
    [["TRUE", "false"], {}, ["true", "false"]],
    [["12", "012"], {}, ['"12"', '"012"']],
    [["9007199254740993"], {}, ['"9007199254740993"']],
    [["None", "n/a"], {}, ['"None"', '"n/a"']],
    [["12,50", "1.234", "1 000,5"], { decimalMark: "," }, ["12.50", "1234.0", "1000.5"]],
    [["1,234", "1.250"], { decimalMark: "." }, ["1234.0", "1.250"]],
    [["38,40"], { textFields: ["Size"] }, ['"38,40"']],
  ])("%j with %j", async (cells, options, values) => {
    expect((await column(cells, options)).values).toEqual(values);
  });

  test("a code is text although it is all digits", async () => {
    expect((await column(["4006381333931"], {}, "ean")).values).toEqual(['"4006381333931"']);
  });

  test.each([
    [["5", "12,50"], {}],
    [["5", "1,234"], {}],
    [["5", "1.234"], {}],
    [["5,5", "19.99"], { decimalMark: "," }],
  ])("%j with %j is not guessed", async (cells, options) => {
    await expect(column(cells, options)).rejects.toThrow(
      new RegExp(`size, line 3 has "${cells[1]}".*--decimal-mark.*--text-field size`),
    );
  });

  test("a placeholder leaves a column numeric, other text does not, and both are named", async () => {
    expect(await column(["5", "N/A", "#DIV/0!"])).toEqual({
      values: ["5", undefined, undefined],
      warnings: [expect.stringMatching(/left out.*line 3 has "N\/A"/)],
    });
    expect(await column(["5", "6 cm"])).toEqual({
      values: ['"5"', '"6 cm"'],
      warnings: [expect.stringMatching(/stored as text.*line 3 has "6 cm"/)],
    });
  });
});
