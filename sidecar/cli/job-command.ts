import type { Command } from "commander";
import { type Action, ownOptions, type Place, profileCommand } from "./command.ts";
import { followToTheEnd } from "./follow-job.ts";
import { withQuery, withWriteOptions } from "./options.ts";
import { note, show } from "./terminal.ts";

/** The command's own options become the job's. `changes` adds to them or replaces them. */
export async function runJob(place: Place, type: string, changes?: object): Promise<void> {
  const { client, profile, flags } = place;
  const job = { type, profile, ...ownOptions(flags), ...changes };
  const { id } = await client.admin<{ id: string }>("POST", "/_lookalike/jobs", job);
  if (flags.detach) return show(flags, { id }, () => [id]);
  note(`The job goes on after Ctrl-C. To stop it: lookalike jobs ${id} --cancel`);
  await followToTheEnd(place, id);
}

export const withDetach = (command: Command): Command =>
  command.option("--detach", "print the job's id, and do not wait for it");

export const jobCommand = <Own extends object = object>(
  usage: string,
  type: string,
  description: string,
  changes?: Action<Place<Own>, object | Promise<object>>,
): Command =>
  withDetach(
    profileCommand<Own>(usage, description, async (place, ...args) =>
      runJob(place, type, await changes?.(place, ...args)),
    ),
  );

/** A job that goes through the stored products. */
export const rewriteCommand = (type: string, description: string): Command =>
  withQuery(withWriteOptions(jobCommand(type, type, description)));
