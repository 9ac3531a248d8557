import { Command } from "commander";
import { version } from "../version.ts";
import { COMMANDS } from "./commands/index.ts";
import { examplesFor } from "./examples.ts";
import { EXIT_CODE_HELP } from "./exit-codes.ts";

function finish(command: Command, path: string[]): void {
  const examples = examplesFor(path.join(" ")).map((line) => `  ${line}`);
  command
    .exitOverride((ending) => {
      // After --help and --version it exits by itself.
      if (ending.exitCode !== 0) throw ending;
    })
    .configureHelp({ showGlobalOptions: true })
    .addHelpText("after", `\nExamples:\n${examples.join("\n")}`);
  for (const inner of command.commands) finish(inner, [...path, inner.name()]);
}

/** Loads only the command that `args` names. The others need no more than their line of --help. */
export async function createProgram(args: string[]): Promise<Command> {
  const named = args.find((arg) => !arg.startsWith("-") && arg !== "help");
  const program = new Command("lookalike")
    .description("Search by photo for an existing Elasticsearch")
    .option("--json", "print the result, or the error, as JSON")
    .version(args.includes("--json") ? JSON.stringify({ version }) : version);
  for (const [heading, entries] of Object.entries(COMMANDS)) {
    program.commandsGroup(`${heading}:`);
    for (const [name, summary, load] of entries) {
      const command = name === named ? await load() : new Command(name);
      program.addCommand(command.summary(summary).description(command.description() || summary));
    }
  }
  program.helpCommand("help [command]", "print a command's options and examples");
  finish(program, []);
  return program.addHelpText("after", `\n${EXIT_CODE_HELP}`);
}
