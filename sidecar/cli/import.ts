import { type Catalogue, openCatalogue } from "../catalogue/catalogue.ts";
import type { Product, ReadOptions } from "../catalogue/entries.ts";
import { readSettings } from "../settings.ts";
import { findProfile } from "./find-profile.ts";
import { createBulkWriter } from "./importing/bulk-writer.ts";
import { protectDecimals } from "./importing/decimal-fields.ts";
import { createImageUploader } from "./importing/image-uploader.ts";
import { checkGivenFields, checkImageFields, readOptionsFor } from "./importing/profile.ts";
import { type ImportSummary, recordFailure, summaryLines } from "./importing/summary.ts";
import { createProfile } from "./profiles/create.ts";
import { progressBar, withClock } from "./progress.ts";
import { Refusal, undefinedIfAbsent } from "./refusal.ts";
import type { SidecarClient } from "./sidecar-client.ts";
import { printLines } from "./terminal.ts";

export interface ImportOptions extends Omit<ReadOptions, "knownFields"> {
  client: SidecarClient;
  path: string;
  index: string;
  maxImageBytes?: number;
}

/** A bulk waits for its images, so a small one keeps progress moving. */
const BATCH_SIZE = 64;
/** Two batches are in a bulk while the third uploads its files. */
const BATCHES_AT_ONCE = 3;

export async function importCatalogue(options: ImportOptions): Promise<ImportSummary> {
  const { client, path, index, maxImageBytes = readSettings({}).images.maxBytes } = options;
  const started = performance.now();
  const existing = await findProfile(client, index);
  const catalogue = await withClock(
    "Reading",
    openCatalogue(path, readOptionsFor(existing, options)),
  );
  if (existing) checkImageFields(existing, catalogue);
  else checkGivenFields(options, catalogue);
  const profile =
    existing?.name ??
    (await createProfile(client, index, catalogue.imageFields, [...catalogue.fields.keys()]));

  const summary: ImportSummary = {
    index,
    profile,
    profileCreated: !existing,
    fields: [...catalogue.fields.keys()],
    imageFields: catalogue.imageFields,
    read: 0,
    indexed: 0,
    notIndexed: 0,
    failedImages: 0,
    withoutImage: 0,
    seconds: 0,
    warnings: [...catalogue.warnings, ...(await protectDecimals(client, index, catalogue))],
    failures: [],
  };
  const upload = createImageUploader({
    client,
    catalogue,
    urlTemplate: existing?.url_template,
    maxImageBytes,
  });
  const write = createBulkWriter(client, index, summary);

  const progress = progressBar("Importing {bar} {value}/{total} products, {eta_formatted} left");
  progress.start(catalogue.total, 0);
  // One generator feeds every worker, so a worker that throws ends it for the others.
  const batches = batchesOf(catalogue, summary);
  const workers = Array.from({ length: BATCHES_AT_ONCE }, async () => {
    for await (const batch of batches) {
      await write(batch, await upload(batch));
      progress.update(summary.indexed + summary.notIndexed);
    }
  });
  await Promise.allSettled(workers);
  progress.update(summary.indexed + summary.notIndexed);
  progress.stop();
  await Promise.all(workers);

  await client
    .cluster("POST", `/${encodeURIComponent(index)}/_refresh`)
    .catch(undefinedIfAbsent)
    .catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      summary.warnings.push(`Products appear at the index's next refresh: ${error.message}`);
    });
  return { ...summary, seconds: Math.round((performance.now() - started) / 100) / 10 };
}

export const printImportSummary = (summary: ImportSummary): void =>
  printLines(summaryLines(summary));

async function* batchesOf(catalogue: Catalogue, summary: ImportSummary): AsyncGenerator<Product[]> {
  const batch: Product[] = [];
  for await (const entry of catalogue.products()) {
    summary.read++;
    if ("cause" in entry) recordFailure(summary, "notIndexed", entry);
    else batch.push(entry);
    if (batch.length === BATCH_SIZE) yield batch.splice(0);
  }
  if (batch.length > 0) yield batch;
}
