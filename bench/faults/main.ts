/** Prints the tables of docs/faults.md, and fails if a promise was broken. */
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { sum } from "simple-statistics";
import { FAULTS } from "./faults.ts";
import { type Rig, setRig } from "./rig.ts";
import { createPlay } from "./round.ts";
import { soak } from "./soak.ts";

const { values: flags, positionals: chosen } = parseArgs({
  allowPositionals: true,
  options: {
    soak: { type: "boolean" },
    minutes: { type: "string", default: "20" },
    seconds: { type: "string", default: "45" },
    rate: { type: "string", default: "8" },
    photos: { type: "string" },
  },
});
const unknown = chosen.find((name) => !Object.hasOwn(FAULTS, name));
if (unknown) throw new Error(`no fault is called ${unknown}; there are ${Object.keys(FAULTS)}`);
for (const name of ["minutes", "seconds", "rate"] as const)
  if (!(Number(flags[name]) > 0)) throw new Error(`--${name} must be a number above 0`);

const row = (...cells: unknown[]): void => console.log(`| ${cells.join(" | ")} |`);
function header(...titles: string[]): void {
  row(...titles);
  row(...titles.map(() => "---"));
}

async function runFaults(rig: Rig): Promise<string[]> {
  const play = createPlay(rig);
  const pace = { rate: Number(flags.rate), calmMs: 5_000, faultMs: Number(flags.seconds) * 1000 };
  const broken: string[] = [];
  header(
    "Fault",
    "Writes acknowledged, failed",
    "Ordinary searches answered, failed",
    "Slowest answered",
    "By photo answered, failed",
    "Left unfinished, done in",
    "Broken promises",
  );
  for (const [name, { title, needsOwnDisk, ...trial }] of Object.entries(FAULTS)) {
    if (chosen.length > 0 && !chosen.includes(name)) continue;
    if (needsOwnDisk && !rig.data.disk) {
      row(title, "not run: this account may not mount a tmpfs");
      if (chosen.includes(name)) broken.push(`${name}: asked for, and not run`);
      continue;
    }
    const { writes, searches, leftOver, finishSeconds, problems } = await play(trial, pace);
    row(
      title,
      `${writes.acknowledged}, ${writes.failed}`,
      `${searches.answered}, ${searches.failed}`,
      `${(searches.slowestMs / 1000).toFixed(1)} s`,
      `${searches.byPhoto.answered}, ${searches.byPhoto.failed}`,
      `${leftOver}, ${finishSeconds.toFixed(0)} s`,
      problems.length,
    );
    broken.push(...problems.map((problem) => `${name}: ${problem}`));
  }
  return broken;
}

async function runSoak(rig: Rig): Promise<string[]> {
  const { outcomes, trends } = await soak(rig, Number(flags.minutes), Number(flags.rate));
  header("Measure", "Early", "Late", "Allowed rise");
  for (const { title, early, late, allowed } of trends)
    row(title, early.toFixed(1), late.toFixed(1), allowed);
  const written = sum(outcomes.map(({ writes }) => writes.acknowledged));
  const searched = sum(
    outcomes.map(({ searches }) => searches.answered + searches.byPhoto.answered),
  );
  const failed = sum(
    outcomes.map(
      ({ writes, searches }) => writes.failed + searches.failed + searches.byPhoto.failed,
    ),
  );
  console.log(`\n${written} writes and ${searched} searches in ${outcomes.length} rounds`);
  return [
    ...outcomes.flatMap(({ problems }) => problems),
    ...(failed > 0 ? [`${failed} writes and searches failed`] : []),
    ...trends.filter(({ flat }) => !flat).map(({ title }) => `not flat: ${title}`),
  ];
}

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}\n`);
const rig = await setRig({
  nodes: flags.soak ? 1 : 3,
  pictures: 300,
  photos: flags.photos,
  ownDisk: !flags.soak,
  // The default cache would take a million images to reach its size.
  sidecarSettings: flags.soak ? { LOOKALIKE_IMAGE_CACHE_ENTRIES: "1000" } : {},
});
for (const signal of ["SIGINT", "SIGTERM"])
  process.once(signal, () => rig.stop().finally(() => process.exit(1)));
try {
  const broken = await (flags.soak ? runSoak(rig) : runFaults(rig));
  for (const problem of broken) console.error(problem);
  if (broken.length > 0) console.error(`The sidecar's log ends with:\n${rig.sidecar.logTail()}`);
  process.exitCode = broken.length > 0 ? 1 : 0;
} finally {
  await rig.stop();
}
