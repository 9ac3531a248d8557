import { Command } from "commander";
import type { Manifest } from "../backups/format.ts";
import { readSettings } from "../settings.ts";
import { printable } from "./terminal.ts";

type Flags = { dataDir?: string; force?: boolean };

const dataDirOf = ({ dataDir = process.env.LOOKALIKE_DATA_DIR }: Flags): string =>
  readSettings({ ...process.env, LOOKALIKE_DATA_DIR: dataDir }).dataDir;

const contentsOf = ({ profiles, images }: Manifest): string =>
  printable(`profiles: ${profiles.join(", ") || "none"}; imported images: ${images}`);

const onDataFolder = (name: string, description: string, force: string): Command =>
  new Command(name)
    .description(description)
    .argument("<file>", "the backup")
    .option("--data-dir <folder>", "the sidecar's data folder (LOOKALIKE_DATA_DIR)")
    .option("--force", force);

/** Both load SQLite only when they run, so that the other commands start without it. */
export const backupCommands = (): Command[] => [
  onDataFolder(
    "backup",
    "save the sidecar's state, also while it runs",
    "overwrite the file",
  ).action(async (file: string, flags: Flags) => {
    const { backUp } = await import("../backups/backup.ts");
    const contents = await backUp(dataDirOf(flags), file, Boolean(flags.force));
    console.log(`Saved ${file} (${contentsOf(contents)})`);
  }),
  onDataFolder(
    "restore",
    "put a backup into a stopped sidecar's data folder",
    "set the present state aside",
  ).action(async (file: string, flags: Flags) => {
    const { restore } = await import("../backups/restore.ts");
    const restored = await restore(dataDirOf(flags), file, Boolean(flags.force));
    const { created_at, cancelledJobs, replaced } = restored;
    console.log(`Restored the state of ${created_at} (${contentsOf(restored)})`);
    if (cancelledJobs.length > 0)
      console.log(printable(`Unfinished then, and now cancelled: ${cancelledJobs.join(", ")}`));
    if (replaced) console.log(`The state that it replaces is in ${replaced}`);
  }),
];
