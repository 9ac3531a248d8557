import { Command } from "commander";
import { watchForInterruption } from "./interruption.ts";
import { withCatalogueOptions } from "./options.ts";

export function demoCommand(): Command {
  const demo = new Command("demo")
    .description("start Elasticsearch and the sidecar, load a catalogue and search it by photo")
    .option("--catalog <path>", "a folder, .jsonl or .csv, in place of the drawn garments");
  return withCatalogueOptions(demo).action(async (_options, command: Command) => {
    const interruption = watchForInterruption();
    // Loaded here, so that the other commands start without the native modules.
    const { runDemo } = await import("./run-demo.ts");
    await runDemo(command.optsWithGlobals(), interruption);
  });
}
