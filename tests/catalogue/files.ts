import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stringify } from "lossless-json";
import { onTestFinished } from "vitest";
import { openCatalogue } from "../../sidecar/catalogue/catalogue.ts";

export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), "lookalike-catalogue-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export async function read(path, options?) {
  const catalogue = await openCatalogue(path, options);
  const entries = [];
  for await (const entry of catalogue.products()) entries.push(entry);
  const products = entries.filter((entry) => entry.source);
  return {
    ...catalogue,
    products,
    ids: products.map((product) => product.id),
    json: products.map((product) => stringify(product.source)),
    problems: entries.filter((entry) => entry.cause),
  };
}

export function readFile(name, content, options?) {
  return read(join(folderWith({ [name]: content }), name), options);
}
