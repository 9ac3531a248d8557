import cliProgress from "cli-progress";

/** On standard error. Where that is a log and no terminal, it writes a line every 10 seconds. */
export const progressBar = (format: string, options?: cliProgress.Options): cliProgress.SingleBar =>
  new cliProgress.SingleBar({
    format,
    noTTYOutput: true,
    notTTYSchedule: 10_000,
    // The default turns line wrapping off, and Ctrl-C would leave the terminal that way.
    linewrap: true,
    ...options,
  });

/** For work of unknown length: a terminal shows how long it has taken so far. */
export async function withClock<Result>(label: string, work: Promise<Result>): Promise<Result> {
  const clock = progressBar("{label}: {duration_formatted}", {
    noTTYOutput: false,
    clearOnComplete: true,
  });
  clock.start(1, 0, { label });
  return work.finally(() => clock.stop());
}
