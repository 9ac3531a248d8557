import { createRequire } from "node:module";
import { constants, getPriority, setPriority } from "node:os";
import { extname } from "node:path";
import { pathToFileURL } from "node:url";

/** Where a child's entry is and what Node needs to run it, from the source or from the build. */
export function entryBeside(moduleUrl: string, name: string): { url: URL; execArgv: string[] } {
  const extension = extname(moduleUrl);
  // A bare `--import tsx` would be looked up from the working directory.
  const loader = (): string => pathToFileURL(createRequire(moduleUrl).resolve("tsx")).href;
  const execArgv = extension === ".ts" ? ["--import", loader()] : [];
  return { url: new URL(`./${name}${extension}`, moduleUrl), execArgv };
}

/** Makes this process a well-behaved child. Call it before any thread starts: they inherit the priority. */
export function serveParent(): void {
  // A priority that is already lower stays, because raising one takes privileges.
  setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  // Terminals and service managers signal the whole group, but the parent decides when it ends.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
}
