import { Presets, SingleBar } from "cli-progress";

const IDLE_MS = 5_000;

/** Draws on stderr: a moving bar on a terminal, and a line every few seconds in a log. */
export function downloadProgressBar(): (done: number, total: number) => void {
  const bar = new SingleBar(
    {
      format: "Downloading the model {bar} {percentage}% of {megabytes} MB",
      barsize: 30,
      noTTYOutput: true,
      notTTYSchedule: 5_000,
      // Turning wrapping off would outlast a process that is interrupted.
      linewrap: true,
    },
    Presets.legacy,
  );
  let idle: NodeJS.Timeout | undefined;

  return (done, total) => {
    clearTimeout(idle);
    if (bar.isActive) bar.update(done);
    else bar.start(total, done, { megabytes: Math.round(total / 1e6) });
    if (done >= total) bar.stop();
    // A failed download just stops reporting, and a running bar keeps the process alive.
    else idle = setTimeout(() => bar.stop(), IDLE_MS).unref();
  };
}
