/** Stops writing the model on standby, and strips every vector but the active model's. */

import { z } from "zod";
import {
  bothPasses,
  catchUpOptions,
  offeringNoRewrite,
} from "../indexing/background/catching-up.ts";
import { safeTargetsOf, type Target } from "../indexing/background/job-targets.ts";
import { stripping } from "../indexing/background/revisions.ts";
import { rewriteAll, type Tally } from "../indexing/background/rewrite-job.ts";
import type { JobContext, JobType } from "../jobs/job-type.ts";
import { quietly } from "../jobs/progress.ts";
import { countMatching, holdingAny, otherSpaces } from "../profiles/held-vectors.ts";
import { pinned } from "../profiles/pins.ts";
import { type Layout, standbyOf } from "../profiles/stored-shape.ts";
import { anyOf } from "../search/knn.ts";
import { lacksVectors } from "./coverage.ts";
import { conflict, type Parts, refuseDuring } from "./parts.ts";

const retireOptions = catchUpOptions.extend({
  /** Even where products have no other vector. */
  force: z.boolean().default(false),
});
type RetireOptions = z.infer<typeof retireOptions>;

export function createRetireJob(parts: Parts): JobType<RetireOptions> {
  const { background, proven } = parts;
  const { client, registry, profiles } = background;
  const alone = ({ profile, pins }: Layout): Layout =>
    registry.layoutOf(profile, pinned(pins.active));

  async function toStrip(
    { versioning, rewrite }: RetireOptions,
    layout: Layout,
  ): Promise<{ spaces: string[]; targets: Target[] }> {
    const spaces = rewrite ? otherSpaces(await profiles.indicesOf(layout)) : [];
    if (spaces.length === 0) return { spaces, targets: [] };
    const query = { ...holdingAny(spaces) };
    const targets = await safeTargetsOf(background, layout, { versioning, query }).catch(
      offeringNoRewrite("a product loses the old vectors only when it is written whole"),
    );
    return { spaces, targets };
  }

  async function check(options: RetireOptions, layout: Layout): Promise<void> {
    refuseDuring(parts, layout, "change_model");
    const { spaces, targets } = await toStrip(options, alone(layout));
    if (!layout.standby && !targets.some(({ documents }) => documents > 0)) {
      const reason = `the profile [${layout.profile.name}] has no model on standby, and no product holds another model's vectors`;
      throw conflict(reason);
    }
    if (options.force) return;
    // A profile that was deleted and made again has forgotten the model of its products.
    const going = [...spaces, ...(layout.standby ? [layout.standby.id] : [])];
    const query = anyOf(going.map((id) => lacksVectors(layout, layout.space, { id })));
    const lacking = await countMatching(client, await profiles.indicesOf(layout), query);
    if (lacking === 0) return;
    const other = layout.standby?.model?.name ?? `another model (${spaces.join(", ")})`;
    const way = layout.standby ? "Run a backfill, roll back," : "Run a backfill,";
    throw conflict(
      `${lacking} products have an image that only ${other} has a vector of. ${way} or retire it with "force": true (--force)`,
    );
  }

  async function strip(options: RetireOptions, context: JobContext): Promise<Tally> {
    const { spaces, targets } = await toStrip(options, context.layout);
    return rewriteAll(background, targets, options, context, (index, page) =>
      background.rewrite(index, page, stripping(spaces), context.signal),
    );
  }

  async function run(options: RetireOptions, given: JobContext): Promise<unknown> {
    const before = registry.existing(given.layout.profile.name);
    const retired = standbyOf(before);
    // Should the model come back, the catalogue will be another.
    if (retired) proven.forget(retired);
    registry.put(before.profile, pinned(before.pins.active));
    const context = { ...given, layout: alone(before) };
    const first = await strip(options, context);
    return bothPasses(first, await strip(options, quietly(context)));
  }

  return { options: retireOptions, writes: () => true, check, run };
}
