/** Puts a model on standby, so that every write stores its vectors too, and fills the stored products. */

import { setTimeout } from "node:timers/promises";
import { raceSignal } from "race-signal";
import { z } from "zod";
import { THE_SIDECAR } from "../changes/automatic.ts";
import { LookalikeError } from "../errors.ts";
import type { BackfillOptions } from "../indexing/background/backfill-job.ts";
import {
  bothPasses,
  catchUpOptions,
  offeringNoRewrite,
} from "../indexing/background/catching-up.ts";
import type { Tally } from "../indexing/background/rewrite-job.ts";
import { mapAlike } from "../indexing/background/unindexed.ts";
import type { JobContext, JobType } from "../jobs/job-type.ts";
import { quietly } from "../jobs/progress.ts";
import { countHolding } from "../profiles/held-vectors.ts";
import { answersTo, onModel, type Pin, pinned } from "../profiles/pins.ts";
import { modelName } from "../profiles/profile.ts";
import { type Layout, ROOT } from "../profiles/stored-shape.ts";
import { carryOver, isOwedPlan } from "./carry-over.ts";
import { twoStages } from "./change-progress.ts";
import { coverageOf, lacksVectors } from "./coverage.ts";
import type { Parts } from "./parts.ts";
import { conflict } from "./parts.ts";
import { obstacleTo, switchModel } from "./switching.ts";

/** On a busy shop some write is always a moment away from its second vector. */
const LOOKS_BEFORE_A_SWITCH = 5;
const LOOK_EVERY_MS = 1_000;

const changeOptions = catchUpOptions.extend({
  model: modelName,
  activate: z.boolean().default(false),
  dry_run: z.boolean().default(false),
});
type ChangeOptions = z.infer<typeof changeOptions>;

interface Checkpoint {
  /** The id of the model, which is pinned by then. */
  model: string;
  /** As in the pins, when the job began. */
  switched?: boolean;
  filling?: unknown;
}

/** Products from before the profile are left to a backfill, as ever. */
const fillOptions = (
  { versioning, max_per_second, dry_run }: ChangeOptions,
  query: object = { exists: { field: `${ROOT}.state` } },
): BackfillOptions => ({
  versioning,
  max_per_second,
  dry_run,
  stored_only: false,
  query: { ...query },
});

function refuseThird({ profile, pins: { standby } }: Layout): void {
  if (!standby) return;
  throw conflict(
    `the profile [${profile.name}] has ${standby.model.name} on standby: run the job retire_model first`,
  );
}

/** After a switch, a name that both models answer to must not take the profile back to the old one. */
function namedOnStandby({ profile, pins }: Layout, name: string): Pin | undefined {
  const { active, standby, switched } = pins;
  if (!standby || !answersTo(standby, name)) return undefined;
  if (!switched || !answersTo(active, name)) return standby;
  throw conflict(
    `the profile [${profile.name}] uses ${active?.model.name} already. To go back to the earlier model of that name, roll back, or give its id [${standby.model.id}]`,
  );
}

export function createChangeJob(parts: Parts): JobType<ChangeOptions> {
  const { background, backfill, changes } = parts;
  const { client, registry, profiles, embedders } = background;

  async function check(options: ChangeOptions, layout: Layout): Promise<void> {
    const { profile } = layout;
    if (profile.vector) {
      const reason = `the profile [${profile.name}] brings its own vectors: name their model in [vector.model]`;
      throw new LookalikeError("invalid_request", reason);
    }
    if (!namedOnStandby(layout, options.model)) refuseThird(layout);
    if (!options.rewrite || (await profiles.indicesOf(layout)).length === 0) return;
    await backfill
      .check?.(fillOptions(options), layout)
      .catch(offeringNoRewrite("only new writes get the new vectors"));
  }

  async function pinFor({ model: name }: ChangeOptions, context: JobContext): Promise<Pin> {
    const layout = registry.existing(context.layout.profile.name);
    const { profile, space } = layout;
    const named = namedOnStandby(layout, name);
    if (named) return named;
    const model = await embedders.resolve(name, context.signal);
    if (model.id !== space.id) return { name, model };
    throw conflict(`the profile [${profile.name}] uses ${model.name} already`);
  }

  /** A model that does not run never gets that far. */
  async function putOnStandby(pin: Pin, { layout, signal }: JobContext): Promise<void> {
    const { id, name } = pin.model;
    await raceSignal(embedders.of(pin.model).ready(), signal).catch((error) => {
      signal.throwIfAborted();
      throw new LookalikeError("model_unavailable", error.message, { passing: false });
    });
    const unchecked = (await countHolding(client, await profiles.indicesOf(layout), [id])) > 0;
    const now = registry.existing(layout.profile.name);
    if (now.standby?.id === id || now.space.id === id) return;
    refuseThird(now);
    if (now.profile.vector) throw conflict(`the profile [${now.profile.name}] has no images now`);
    registry.put(now.profile, { ...pinned(now.pins.active), standby: { ...pin, unchecked } });
    const summary = `Put the model ${name} (${id}) on standby`;
    changes.record({ user: THE_SIDECAR, address: null, profile: now.profile.name, summary });
  }

  async function fill(
    options: ChangeOptions,
    context: JobContext,
    begun: Checkpoint,
  ): Promise<Tally> {
    const id = begun.model;
    const { name } = context.layout.profile;
    const whole = registry.existing(name);
    const layout = onModel(whole, id);
    const first = (await backfill.run(fillOptions(options), {
      ...context,
      layout,
      checkpoint: begun.filling,
      progress: (done, total, filling) =>
        context.progress(done, total, filling && { ...begun, filling }),
    })) as Tally;
    if (first.skipped === 0) {
      const { profile, pins } = registry.existing(name);
      const checked = (pin?: Pin) => (pin?.model.id === id ? { ...pin, unchecked: false } : pin);
      registry.put(profile, {
        ...pins,
        active: checked(pins.active),
        standby: checked(pins.standby),
      });
    }
    const other = (layout.onStandby ? whole.space : whole.standby) ?? layout.space;
    const again = fillOptions(options, lacksVectors(layout, layout.space, other));
    const second = (await backfill.run(again, quietly({ ...context, layout }))) as Tally;
    return bothPasses(first, second);
  }

  /** Does nothing once an admin has switched or rolled back since the job began. */
  async function activate(
    { model, switched: atFirst }: Checkpoint,
    { layout, signal }: JobContext,
  ): Promise<{ job?: string; warnings: string[] } | undefined> {
    const { name } = layout.profile;
    const isUntouched = (): boolean => {
      const { standby, pins } = registry.existing(name);
      return standby?.id === model && pins.switched === atFirst;
    };
    for (let look = 1; look < LOOKS_BEFORE_A_SWITCH && isUntouched(); look++) {
      if (!(await obstacleTo(parts, registry.existing(name)))) break;
      await setTimeout(LOOK_EVERY_MS, undefined, { signal });
    }
    signal.throwIfAborted();
    if (!isUntouched()) return undefined;
    const { summary, ...switched } = await switchModel(parts, registry.existing(name), false);
    changes.record({ user: THE_SIDECAR, address: null, profile: name, summary });
    return switched;
  }

  /** A roll-back sets `switched` to false. With an earlier one forgotten, the next will show. */
  function forgetRollBack(name: string): boolean | undefined {
    const { profile, pins } = registry.existing(name);
    if (pins.switched === false) registry.put(profile, { ...pins, switched: undefined });
    return pins.switched || undefined;
  }

  async function run(options: ChangeOptions, context: JobContext): Promise<unknown> {
    const { profile } = context.layout;
    const now = (): Layout => registry.existing(profile.name);
    let begun = context.checkpoint as Checkpoint | undefined;
    if (!begun) {
      const pin = await pinFor(options, context);
      if (options.dry_run) {
        const layout = registry.layoutOf(profile, pinned(pin));
        return backfill.run(fillOptions(options), { ...context, layout });
      }
      begun = { model: pin.model.id, switched: forgetRollBack(profile.name) };
      await putOnStandby(pin, context);
      context.progress(0, 1, begun);
    }
    const id = begun.model;
    const indices = await profiles.indicesOf(now());
    // Also where nothing is written yet: a rebuild may be about to copy both vectors there.
    for (const index of indices) await mapAlike(background, index, onModel(now(), id));
    const fills = options.rewrite && indices.length > 0;
    const stages = twoStages(context.progress, isOwedPlan(parts, indices, onModel(now(), id)));
    const filling = { ...context, progress: stages.filling };
    const tally = fills ? await fill(options, filling, begun) : undefined;
    const { versioning, max_per_second } = options;
    const own = { ...quietly(context), layout: onModel(now(), id), progress: stages.planning };
    const warnings = fills
      ? await carryOver(parts, now(), { versioning, max_per_second }, own)
      : [];
    const switched = options.activate ? await activate(begun, context) : undefined;
    const active = now().space.id === id;
    const coverage = (await coverageOf(background, now(), { fresh: true }))[active ? 0 : 1];
    if (fills) stages.planning(1, 1);
    else context.progress(1, 1);
    return {
      model: id,
      active,
      ...tally,
      products: coverage?.products,
      lacking: coverage?.lacking,
      retag_job: switched?.job,
      warnings: [...warnings, ...(switched?.warnings ?? [])],
    };
  }

  return { options: changeOptions, writes: ({ dry_run }) => !dry_run, check, run };
}
