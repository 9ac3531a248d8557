import { readFileSync } from "node:fs";
import { program } from "commander";
import fc from "fast-check";
import sharp from "sharp";
import { LookalikeError } from "../sidecar/errors.ts";
import { decodeImage } from "../sidecar/images/decoder.ts";
import { readSettings } from "../sidecar/settings.ts";
import { readDataSet } from "./data-set.ts";

const SIZE = 128;
const COLUMNS = 9;

program
  .description("Decodes image files whole and damaged, and draws what the model would see")
  .argument("<folder>", "with an items.jsonl of id and image")
  .argument("<sheet>", "the PNG to draw")
  .option("--damaged <count>", "copies of each file", Number, 20)
  .parse();
const [folder = "", sheet = ""] = program.args;
const wanted = { size: SIZE, maxPixels: readSettings(process.env).images.maxPixels };
const files = readDataSet(folder).map(({ file }) => readFileSync(file));

const tiles = [];
for (const bytes of files) {
  const { pixels } = await decodeImage(bytes, wanted);
  const raw = { width: SIZE, height: SIZE, channels: 3 } as const;
  tiles.push(await sharp(pixels, { raw }).png().toBuffer());
}
await sharp(tiles, { join: { across: COLUMNS, shim: 4, background: "grey" } }).toFile(sheet);
console.log(`All ${files.length} files gave a picture: see ${sheet}`);

/** Cut short, or with some bytes changed, most of them in the header. */
function damaged(bytes: Buffer): fc.Arbitrary<Buffer> {
  const place = fc.oneof(fc.nat(Math.min(600, bytes.length - 1)), fc.nat(bytes.length - 1));
  const changed = fc.array(fc.tuple(place, fc.nat(255)), { minLength: 1 }).map((changes) => {
    const copy = Buffer.from(bytes);
    for (const [at, value] of changes) copy[at] = value;
    return copy;
  });
  return fc.oneof(
    place.map((end) => bytes.subarray(0, end)),
    changed,
  );
}

const outcomes: Record<string, number> = {};
for (const [seed, bytes] of files.entries()) {
  for (const copy of fc.sample(damaged(bytes), { seed, numRuns: program.opts().damaged })) {
    const outcome = await decodeImage(copy, wanted).then(
      () => "a picture",
      (error) => (error instanceof LookalikeError ? error.code : Promise.reject(error)),
    );
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  }
}
console.table(outcomes);
