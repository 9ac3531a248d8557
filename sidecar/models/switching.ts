/** Swaps the roles of a profile's two models. Both stay written, so it is one write to SQLite. */

import { type FollowUp, followUp } from "../jobs/follow-up.ts";
import type { Pin } from "../profiles/pins.ts";
import { type Layout, standbyOf } from "../profiles/stored-shape.ts";
import { coverageOf } from "./coverage.ts";
import { conflict, type Parts, refuseDuring } from "./parts.ts";
import { tiedToOthers } from "./tied.ts";

export interface Switched extends FollowUp {
  /** For the change log. */
  summary: string;
}

function standbyPin({ profile, pins }: Layout): Pin {
  if (pins.standby) return pins.standby;
  throw conflict(`the profile [${profile.name}] has no model on standby: run the job change_model`);
}

const lackingIn = async ({ background }: Parts, layout: Layout): Promise<number> =>
  (await coverageOf(background, layout, { fresh: true }))[1]?.lacking ?? 0;

/** Why searches would be the worse for a switch now. */
export async function obstacleTo(parts: Parts, layout: Layout): Promise<string | undefined> {
  const { model, unchecked } = standbyPin(layout);
  const { team } = parts.background;
  await team.agreed();
  const lacking = await lackingIn(parts, layout);
  if (lacking > 0)
    return `${lacking} products have an image with no vector of ${model.name}, and would not be found by it`;
  if (unchecked)
    return `products hold vectors of ${model.name} from an earlier time, which no change_model job has checked`;
  const status = parts.background.embedders.of(model).status();
  if (status.state !== "ready")
    return `${model.name} ${status.state === "failed" ? `has failed (${status.error})` : "is still loading"}`;
  const without = team.lacking(model.id);
  return without.length > 0 ? `${model.name} is not ready on ${without.join(", ")}` : undefined;
}

/** `judged` is the profile as it was when the step was found to be right. */
async function swap(parts: Parts, judged: Layout, switched: boolean): Promise<Switched> {
  const { registry } = parts.background;
  const layout = registry.existing(judged.profile.name);
  const { profile, pins } = layout;
  if (layout.space.id !== judged.space.id || layout.standby?.id !== judged.standby?.id)
    throw conflict(`the models of [${profile.name}] have just been changed by another request`);
  refuseDuring(parts, layout, "retire_model");
  const [before, after] = [pins.active as Pin, standbyPin(layout)];
  registry.put(
    { ...profile, model: after.name },
    { ...pins, active: after, standby: { ...before, served: true }, switched },
  );
  // The state and the tag of each product follow the active model.
  const { job, warnings } = await followUp(
    () => parts.jobs.submit("backfill", profile.name, { stored_only: true }),
    "stored products keep their tags until their next write",
  );
  const step = switched ? "Switched" : "Rolled back";
  const summary = `${step} from the model ${before.model.name} to ${after.model.name}`;
  return { job, warnings, summary };
}

export async function switchModel(parts: Parts, layout: Layout, force: boolean): Promise<Switched> {
  const obstacle = await obstacleTo(parts, layout);
  if (obstacle && !force) {
    throw conflict(
      `${obstacle}. Let change_model finish or run it again, or switch with "force": true (--force)`,
    );
  }
  const tied = await tiedToOthers(parts, layout, {
    ...(standbyOf(layout) as Layout),
    onStandby: false,
  });
  const { job, warnings, summary } = await swap(parts, layout, true);
  // Only these change what shoppers are shown.
  const losses = tied
    .filter(({ kind }) => ["color_model", "outfit_model", "placeholder"].includes(kind))
    .map(({ kind, name, advice }) => `without the ${kind.replace("_", " ")} [${name}], ${advice}`);
  return {
    job,
    warnings: [...(obstacle ? [obstacle] : []), ...losses, ...warnings],
    summary: obstacle ? `${summary}, although ${obstacle}` : summary,
  };
}

/** Never waits for the old model to catch up: it is what is done in an emergency. */
export async function rollBack(parts: Parts, layout: Layout): Promise<Switched> {
  if (layout.pins.switched) return swap(parts, layout, false);
  throw conflict(`the profile [${layout.profile.name}] has no switch of model to roll back`);
}
