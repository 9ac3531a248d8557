// `run.mjs lookalike|vitest <args>` sets the project up, then runs that program. The program runs
// in this very process, so its signals, input and exit status need no passing on.
import { fileURLToPath } from "node:url";
import "./setup.mjs";

const root = new URL("..", import.meta.url);
const programs = {
  // Paths that the user typed are relative to where they stood, which npm has left.
  lookalike: { entry: "dist/cli/main.js", folder: process.env.INIT_CWD ?? "." },
  vitest: { entry: "node_modules/vitest/vitest.mjs", folder: fileURLToPath(root) },
};

const [name, ...args] = process.argv.slice(2);
const { entry, folder } = programs[name];
const program = new URL(entry, root);
process.chdir(folder);
process.argv = [process.execPath, fileURLToPath(program), ...args];
await import(program.href);
