import type { Client } from "@elastic/elasticsearch";
import { raceSignal } from "race-signal";
import type { HidesVectors } from "../../cluster/hidden-vectors.ts";
import type { Embedders } from "../../embedding/embedders.ts";
import type { ProductImages } from "../../images/product-images.ts";
import type { ProfileAdmin } from "../../profiles/admin.ts";
import type { Coverage } from "../../profiles/coverage.ts";
import type { Mappings } from "../../profiles/mappings.ts";
import type { Registry } from "../../profiles/registry.ts";
import type { Layout } from "../../profiles/stored-shape.ts";
import type { FactStore } from "../../store/index-facts.ts";
import type { Tagger } from "../added-field.ts";
import type { FillSlots } from "../slots.ts";
import type { Versionings } from "../versioning.ts";
import type { ReadDocuments } from "./read-documents.ts";
import type { Rewrite } from "./rewriter.ts";
import type { Team } from "./team.ts";

/** What the worker, the repair and the jobs share. */
export interface Background {
  client: Client;
  registry: Registry;
  coverage: Coverage;
  profiles: ProfileAdmin;
  facts: FactStore;
  versionings: Versionings;
  images: ProductImages;
  embedders: Embedders;
  mappings: Mappings;
  fillSlots: FillSlots;
  tagger: Tagger;
  hidesVectors: HidesVectors;
  read: ReadDocuments;
  rewrite: Rewrite;
  team: Team;
}

/** Without the model, fetching would only use up the images' attempts. */
export async function modelFor(
  { profile, space: { model } }: Layout,
  embedders: Embedders,
  signal: AbortSignal,
): Promise<void> {
  if (profile.images && model) await raceSignal(embedders.of(model).ready(), signal);
}
