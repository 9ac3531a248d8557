/** What SQLite holds for the profiles, with the copies in memory that every request consults. */

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Logger } from "pino";
import { createChangeLog } from "../changes/change-log.ts";
import { createShelves } from "../codebooks/shelf.ts";
import type { ColorFile } from "../color/model-file.ts";
import { createPlaceholders } from "../duplicates/placeholders.ts";
import type { ModelInfo } from "../embedding/model-info.ts";
import { createRegistry } from "../profiles/registry.ts";
import { createTrainedModels } from "../recommending/models.ts";
import { createProvenPlans } from "../search/proven-plans.ts";
import { deleteBelongings } from "../store/belongings.ts";
import { createChangeStore } from "../store/changes.ts";
import { createCorrectionStore } from "../store/color-corrections.ts";
import { createColorModelStore } from "../store/color-models.ts";
import type { Database } from "../store/database.ts";
import { createDuplicateStore } from "../store/duplicates.ts";
import { createFactStore } from "../store/index-facts.ts";
import { lasting } from "../store/lasting-facts.ts";
import { createOutfitSetStore } from "../store/outfit-sets.ts";
import { createPlaceholderStore } from "../store/placeholders.ts";
import { createPlanStore } from "../store/plans.ts";
import { createProfileStore } from "../store/profiles.ts";
import { reserveIn } from "../store/reserve.ts";
import type { TableName } from "../store/shared-tables.ts";
import { createTrainedModelStore } from "../store/trained-models.ts";
import { createColorModels } from "../tagging/models.ts";
import { parseCodebookFile, STARTER_CODEBOOK } from "../tokens/codebook-file.ts";

interface Parts {
  database: Database;
  defaultModel: ModelInfo;
  shippedColors: ColorFile;
  onPlanChange(): void;
  log: Logger;
}

export type Stored = ReturnType<typeof openStored>;

export function openStored({ database, defaultModel, shippedColors, onPlanChange, log }: Parts) {
  const starter = parseCodebookFile(readFileSync(STARTER_CODEBOOK, "utf8"));
  // A follower's database has no file.
  const { name: file } = database.$client;
  const reserve = file ? reserveIn(join(dirname(file), "unsaved-facts.json")) : undefined;
  const facts = lasting(createFactStore(database), log, reserve);
  const shelves = createShelves(database, starter);
  const trained = createTrainedModels(createTrainedModelStore(database));
  const colorModels = createColorModels(createColorModelStore(database), shippedColors);
  const placeholders = createPlaceholders(createPlaceholderStore(database));
  const proven = createProvenPlans(createPlanStore(database), onPlanChange);
  const registry = createRegistry(
    createProfileStore(database),
    defaultModel,
    (...owner) => shelves(...owner).inUse(),
    trained.written,
  );

  const ofProfiles = {
    codebooks: shelves,
    trained_models: trained,
    color_models: colorModels,
    placeholders,
    plans: proven,
  };
  // The profiles come last, since their listeners read the others.
  const copies = { index_facts: facts, ...ofProfiles, profiles: registry };

  return {
    facts,
    shelves,
    trained,
    colorModels,
    placeholders,
    proven,
    registry,
    corrections: createCorrectionStore(database),
    groups: createDuplicateStore(database),
    outfitSets: createOutfitSetStore(database),
    changes: createChangeLog(createChangeStore(database), log),
    /** After a snapshot has replaced these tables. */
    reload(tables: TableName[]): void {
      for (const [table, copy] of Object.entries(copies))
        if (tables.includes(table as TableName)) copy.reload();
    },
    deleteBelongingsOf(profile: string): void {
      deleteBelongings(database, profile);
      for (const copy of Object.values(ofProfiles)) copy.reload();
    },
  };
}
