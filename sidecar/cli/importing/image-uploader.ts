import { readFile, stat } from "node:fs/promises";
import pLimit from "p-limit";
import type { Catalogue } from "../../catalogue/catalogue.ts";
import type { Problem, Product } from "../../catalogue/entries.ts";
import { imagesOf } from "../../catalogue/field-paths.ts";
import { localPathOf } from "../../catalogue/image-values.ts";
import { Refusal } from "../refusal.ts";
import type { SidecarClient } from "../sidecar-client.ts";

/** Both by product id. */
export interface Uploaded {
  /** Why one of its files could not be handed to the sidecar. */
  problems: Map<string, Problem>;
  /** The local path or the URL of one of its images. */
  originals: Map<string, string>;
}

const UPLOADS_AT_ONCE = 8;
/** Refusals that are about the one file. Any other would meet every file, and ends the import. */
const BAD_FILE_STATUSES = [400, 413, 415];

/** The uploader puts stored images' addresses in place of local paths, in the products given. */
export function createImageUploader(options: {
  client: SidecarClient;
  catalogue: Catalogue;
  urlTemplate: string | undefined;
  maxImageBytes: number;
}): (batch: Product[]) => Promise<Uploaded> {
  const { client, catalogue, urlTemplate, maxImageBytes } = options;
  const limit = pLimit(UPLOADS_AT_ONCE);

  async function store(file: string): Promise<{ url: string } | { cause: string }> {
    const bytes = await readImage(file, maxImageBytes);
    if ("cause" in bytes) return bytes;
    return client.admin<{ url: string }>("POST", "/_lookalike/images", bytes).catch((error) => {
      if (!(error instanceof Refusal && BAD_FILE_STATUSES.includes(error.status))) throw error;
      return { cause: error.message };
    });
  }

  return async (batch) => {
    const { problems, originals }: Uploaded = { problems: new Map(), originals: new Map() };
    const uploads = batch.flatMap(({ id, line, source }) =>
      imagesOf(source, catalogue.imageFields).map(async ({ value, replace }) => {
        if (urlTemplate) return;
        const file = localPathOf(value, catalogue.folder);
        if (!originals.has(id))
          originals.set(id, file ?? value.trim().replace(/^\/\//, "https://"));
        if (!file) return;
        const stored = await limit(store, file);
        if ("url" in stored) replace(stored.url);
        else problems.set(id, { id, line, cause: stored.cause, detail: value });
      }),
    );
    await Promise.all(uploads);
    return { problems, originals };
  };
}

async function readImage(file: string, maxBytes: number): Promise<Buffer | { cause: string }> {
  try {
    const stats = await stat(file);
    if (!stats.isFile()) return { cause: "The image's path is not a file" };
    if (stats.size > maxBytes) return { cause: "The image file is over LOOKALIKE_MAX_IMAGE_MB" };
    return await readFile(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return {
      cause: `The image file ${code === "ENOENT" ? "is missing" : `is unreadable (${code})`}`,
    };
  }
}
