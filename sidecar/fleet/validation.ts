/** What a follower checks before it serves from a table. The cipher shows only who sent it. */
import { z } from "zod";
import { parseBrandFile } from "../brands/model-file.ts";
import { parseColorFile } from "../color/model-file.ts";
import { parseOutfitModel } from "../outfits/model-file.ts";
import { profileDefinition, profileName } from "../profiles/profile.ts";
import type { Database } from "../store/database.ts";
import * as schema from "../store/schema.ts";
import type { TableName } from "../store/shared-tables.ts";
import { checkShape } from "../tokens/codebook.ts";
import { digest } from "./snapshot.ts";

/** These become paths in the folder of downloads. */
const pathInside = z.string().refine((path) => !/^[\\/]|(^|[\\/])\.\.([\\/]|$)/.test(path), {
  error: "leads out of its folder",
});
const pin = z.object({
  model: z.object({
    version: z.literal(1),
    id: z.string().regex(/^\w+$/),
    dims: z.int().positive(),
    graph: pathInside.optional(),
    text: z.object({ graph: pathInside }).optional(),
    origin: z.union([
      z.strictObject({ repository: pathInside, revision: pathInside }),
      z.strictObject({ folder: z.string() }),
    ]),
    files: z.array(z.object({ name: pathInside, bytes: z.int(), sha256: digest })),
  }),
});

const profile = z.object({
  name: profileName,
  definition: profileDefinition,
  pins: z
    .object({ version: z.literal(1), active: pin.optional(), standby: pin.optional() })
    .nullable(),
});
const plan = z.object({
  plan: z.object({ probings: z.array(z.object({ codebook: z.int() })).optional() }).nullable(),
});
const facts = z.object({ versioning: z.enum(schema.versionings) });
const correction = z.object({ photos: z.array(z.string()) });
const placeholder = z.object({ vector: z.array(z.number()), minSimilarity: z.number() });

export function validate(database: Database, table: TableName): void {
  const all = database.select();
  const checks: Record<TableName, () => unknown> = {
    profiles: () => profile.array().parse(all.from(schema.profiles).all()),
    plans: () => plan.array().parse(all.from(schema.plans).all()),
    index_facts: () => facts.array().parse(all.from(schema.indexFacts).all()),
    color_corrections: () => correction.array().parse(all.from(schema.colorCorrections).all()),
    placeholders: () => placeholder.array().parse(all.from(schema.placeholders).all()),
    codebooks() {
      for (const codebook of all.from(schema.codebooks).all()) {
        checkShape(codebook);
        const { id, k, dims, centroids } = codebook;
        if (centroids.length !== k * dims * Float32Array.BYTES_PER_ELEMENT)
          throw new Error(`the codebook [${id}] does not have ${k} centroids of ${dims} values`);
      }
    },
    color_models() {
      for (const { file } of all.from(schema.colorModels).all()) parseColorFile(file);
    },
    trained_models() {
      for (const { kind, file } of all.from(schema.trainedModels).all()) {
        if (kind === "brands") parseBrandFile(file);
        else parseOutfitModel(`${file}`);
      }
    },
  };
  checks[table]();
}
