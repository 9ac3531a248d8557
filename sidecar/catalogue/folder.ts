import { readdir } from "node:fs/promises";
import { join, parse, relative, sep } from "node:path";
import type { Reader, ReadOptions } from "./entries.ts";
import { IMAGE_EXTENSION } from "./image-values.ts";

const IMAGE_FILE = new RegExp(`${IMAGE_EXTENSION}$`, "i");

export async function openFolder(folder: string, options: ReadOptions): Promise<Reader> {
  const imageField = options.imageFields?.[0] ?? "image";
  const paths = (await readdir(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && IMAGE_FILE.test(entry.name))
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).split(sep))
    .filter((segments) => !segments.some((segment) => segment.startsWith(".")))
    .map((segments) => segments.join("/"))
    .sort();
  return {
    warnings: [],
    async *entries() {
      for (const path of paths) {
        const title = parse(path).name.replace(/[_-]+/g, " ").trim();
        yield { id: path, source: { title, [imageField]: path } };
      }
    },
  };
}
