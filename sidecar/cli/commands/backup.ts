import { Command } from "commander";
import { backUp } from "../../backups/backup.ts";
import type { Manifest } from "../../backups/format.ts";
import { restore } from "../../backups/restore.ts";
import { readSettings } from "../../settings.ts";
import { withClock } from "../progress.ts";
import { show } from "../terminal.ts";

type Flags = { dataDir?: string; force?: boolean; json?: boolean };

const dataDirOf = ({ dataDir = process.env.LOOKALIKE_DATA_DIR }: Flags): string =>
  readSettings({ ...process.env, LOOKALIKE_DATA_DIR: dataDir }).dataDir;

const contentsOf = ({ profiles, images }: Manifest): string =>
  `profiles: ${profiles.join(", ") || "none"}; imported images: ${images}`;

async function save(file: string, flags: Flags): Promise<void> {
  const contents = await withClock("Saving", backUp(dataDirOf(flags), file, Boolean(flags.force)));
  show(flags, { file, ...contents }, () => [`Saved ${file} (${contentsOf(contents)})`]);
}

async function putBack(file: string, flags: Flags): Promise<void> {
  const restoring = restore(dataDirOf(flags), file, Boolean(flags.force));
  const {
    cancelledJobs: cancelled,
    replaced,
    ...contents
  } = await withClock("Restoring", restoring);
  show(flags, { ...contents, cancelled_jobs: cancelled, replaced }, () => [
    `Restored the state of ${contents.created_at} (${contentsOf(contents)})`,
    ...(cancelled.length > 0
      ? [`Unfinished then, and now cancelled: ${cancelled.join(", ")}`]
      : []),
    ...(replaced ? [`The state that it replaces is in ${replaced}`] : []),
  ]);
}

const onDataFolder = (name: string, description: string, act: typeof save): Command =>
  new Command(name)
    .description(description)
    .argument("<file>", "the backup")
    .option("--data-dir <folder>", "the sidecar's data folder (LOOKALIKE_DATA_DIR)")
    .action((file: string, _, command: Command) => act(file, command.optsWithGlobals()));

export const backupCommand = (): Command =>
  onDataFolder("backup", "save the sidecar's state, also while it runs", save).option(
    "--force",
    "overwrite the file",
  );

export const restoreCommand = (): Command =>
  onDataFolder("restore", "put a backup into a stopped sidecar's data folder", putBack).option(
    "--force",
    "set the present state aside",
  );
