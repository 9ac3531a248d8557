#!/usr/bin/env node
import { Command } from "commander";
import { config } from "dotenv";
import { LookalikeError } from "../errors.ts";
import { version } from "../version.ts";
import { auditCommands } from "./audit-commands.ts";
import { backupCommands } from "./backup-commands.ts";
import { brandsCommand } from "./brand-commands.ts";
import { codebooksCommand } from "./codebook-commands.ts";
import { colorCommand } from "./color-commands.ts";
import { demoCommand } from "./demo.ts";
import { doctorCommand } from "./doctor/command.ts";
import { duplicateCommands } from "./duplicate-commands.ts";
import { importCommand } from "./import.ts";
import { jobCommands } from "./job-commands.ts";
import { modelsCommand } from "./model-commands.ts";
import { outfitCommand, outfitsCommand } from "./outfit-commands.ts";
import { searchCommand } from "./search.ts";
import { serveCommand } from "./serve.ts";
import { jobsCommand, profilesCommand, statusCommand } from "./status-commands.ts";

config({ quiet: true });

const program = new Command("lookalike")
  .description("Search by photo for an existing Elasticsearch")
  .version(version)
  .addCommand(serveCommand())
  .addCommand(demoCommand())
  .addCommand(doctorCommand())
  .addCommand(importCommand())
  .addCommand(searchCommand())
  .addCommand(modelsCommand())
  .addCommand(outfitCommand())
  .addCommand(outfitsCommand())
  .addCommand(brandsCommand())
  .addCommand(colorCommand())
  .addCommand(codebooksCommand());
for (const command of [
  ...jobCommands(),
  ...auditCommands(),
  ...duplicateCommands(),
  ...backupCommands(),
  jobsCommand(),
  statusCommand(),
  profilesCommand(),
])
  program.addCommand(command);

try {
  await program.parseAsync();
} catch (error) {
  // A system error, such as a folder that cannot be written, names its own cause.
  const explained =
    error instanceof LookalikeError || (error instanceof Error && "syscall" in error);
  console.error(explained ? error.message : error);
  process.exitCode = 1;
}
