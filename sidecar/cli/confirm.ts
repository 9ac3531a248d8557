import { createInterface } from "node:readline/promises";
import { LookalikeError } from "../errors.ts";
import { note } from "./terminal.ts";

/** Asks before what cannot be undone. A script has nobody to ask, and must give --yes. */
export async function confirm(warning: string, { yes }: { yes?: boolean }): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY || !process.stderr.isTTY)
    throw new LookalikeError("invalid_settings", `${warning} Give --yes to go ahead`);
  note(warning);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D close the interface, and on Node 20 leave its question unsettled.
  const answer = await new Promise<string>((resolve) => {
    terminal.once("close", () => resolve(""));
    terminal.question("Type yes to go ahead: ").then(resolve, () => resolve(""));
  });
  terminal.close();
  if (answer.trim().toLowerCase() !== "yes")
    throw new LookalikeError("conflict", "Nothing was changed");
}
