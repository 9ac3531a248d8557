/** A copy made past the sidecar, as by `_reindex`, may hold vectors that its index did not map. */
import { LookalikeError } from "../../errors.ts";
import type { JobContext } from "../../jobs/job-type.ts";
import { lacksVectors } from "../../models/coverage.ts";
import { type CoveredIndex, withLayout } from "../../profiles/coverage.ts";
import { eachModel, type Layout, slotsIn } from "../../profiles/stored-shape.ts";
import { anyOf, hasAnyVector } from "../../search/knn.ts";
import type { Background } from "./background.ts";
import { sameIndex } from "./conditional-write.ts";
import { forcedWrite } from "./forced-write.ts";
import type { RewriteOptions, Target } from "./job-targets.ts";
import type { StoredDocument } from "./read-documents.ts";
import { type RewritePage, rewriteAll } from "./rewrite-job.ts";
import type { Revise } from "./rewriter.ts";

/** Maps for `own` the slots that either model has in the index and `more`, and returns those that it then has. */
export async function mapAlike(
  { mappings }: Background,
  index: CoveredIndex,
  own: Layout,
  more: string[] = [],
): Promise<string[]> {
  const wanted = [
    ...eachModel(index.layout).flatMap((each) => withLayout(index, each).slots),
    ...more,
  ];
  const seen = withLayout(index, own);
  if (wanted.length === 0) return [];
  return mappings.ensure(seen, wanted).catch((error) => {
    // Where the mapping has no room, each product gets the reason when it is written.
    if (error instanceof LookalikeError && error.code === "conflict") return seen.slots;
    throw error;
  });
}

const heldSlots = ({ space }: Layout, { stored }: StoredDocument): string[] =>
  Object.entries(slotsIn(stored, space)).flatMap(([name, slot]) => (slot?.vector ? name : []));

const marking =
  (background: Background, index: CoveredIndex, own: Layout): Revise =>
  async (documents) => {
    const held = documents.map((document) => heldSlots(own, document));
    if (held.flat().length === 0) return documents.map(() => undefined);
    const now = await sameIndex(background.coverage, index);
    const mapped = await mapAlike(background, now, own, held.flat());
    return documents.map(({ stored }, at) =>
      held[at]?.some((slot) => mapped.includes(slot)) ? forcedWrite(stored) : undefined,
    );
  };

/** Products that searches find with the other model only, or with none. */
function unseen(own: Layout, other: Layout | undefined): object {
  const slots = own.fields.flatMap((field) => field.slots);
  const none = { bool: { must_not: hasAnyVector(own.space, slots) } };
  return other ? anyOf([none, lacksVectors(own, own.space, other.space)]) : none;
}

/** Writes again the products that hold a vector which searches do not see. Returns their number. */
export async function indexHeldVectors(
  background: Background,
  targets: Target[],
  options: RewriteOptions,
  context: JobContext,
): Promise<number> {
  const { registry, rewrite } = background;
  const models = eachModel(registry.existing(context.layout.profile.name));
  let written = 0;
  for (const own of models) {
    const other = models.find((each) => each !== own);
    const lacking = targets.map((target) => ({
      ...target,
      query: { bool: { filter: [target.query, { ...unseen(own, other) }] } },
    }));
    const rewritePage: RewritePage = (index, page) =>
      rewrite(index, page, marking(background, index, own), context.signal);
    written += (await rewriteAll(background, lacking, options, context, rewritePage)).written;
  }
  return written;
}
