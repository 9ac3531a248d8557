import { readFile, stat } from "node:fs/promises";
import pLimit from "p-limit";
import type { Catalogue } from "../../catalogue/catalogue.ts";
import type { Problem, Product } from "../../catalogue/entries.ts";
import { imagesOf } from "../../catalogue/field-paths.ts";
import { localPathOf } from "../../catalogue/image-values.ts";
import { Refusal, type SidecarClient } from "../sidecar-client.ts";
import type { Profile } from "./profile.ts";
import type { ImportSummary } from "./summary.ts";

/** By product id: why one of its files could not be handed to the sidecar. */
export type UploadProblems = Map<string, Problem>;

const UPLOADS_AT_ONCE = 8;
/** Refusals that are about the one file. Any other would meet every file, and ends the import. */
const BAD_FILE_STATUSES = [400, 413, 415];

/** The uploader puts stored images' addresses in place of local paths, in the products given. */
export function createImageUploader(options: {
  client: SidecarClient;
  catalogue: Catalogue;
  profile: Profile;
  maxImageBytes: number;
  summary: ImportSummary;
}): (batch: Product[]) => Promise<UploadProblems> {
  const { client, catalogue, profile, maxImageBytes, summary } = options;
  const limit = pLimit(UPLOADS_AT_ONCE);
  let batchesStarted = 0;
  let firstImageBatch = Number.POSITIVE_INFINITY;

  async function store(file: string): Promise<{ url: string } | { cause: string }> {
    const bytes = await readImage(file, maxImageBytes);
    if ("cause" in bytes) return bytes;
    return client.admin<{ url: string }>("POST", "/_lookalike/images", bytes).catch((error) => {
      if (!(error instanceof Refusal && BAD_FILE_STATUSES.includes(error.status))) throw error;
      return { cause: error.message };
    });
  }

  return async (batch) => {
    const batchNumber = batchesStarted++;
    const problems: UploadProblems = new Map();
    const uploads = batch.flatMap(({ id, line, source }) =>
      imagesOf(source, catalogue.imageFields).map(async ({ value, replace }) => {
        if (profile.url_template) return undefined;
        const file = localPathOf(value, catalogue.folder);
        if (!file) return value.trim().replace(/^\/\//, "https://");
        const stored = await limit(store, file);
        if ("url" in stored) replace(stored.url);
        else problems.set(id, { id, line, cause: stored.cause, detail: value });
        return "url" in stored ? file : undefined;
      }),
    );
    const firstImage = (await Promise.all(uploads)).find(Boolean);
    // Batches finish in any order.
    if (firstImage && batchNumber < firstImageBatch) {
      [summary.firstImage, firstImageBatch] = [firstImage, batchNumber];
    }
    return problems;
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
