import { CommanderError } from "commander";
import { errorCodes, LookalikeError, messageOf } from "../errors.ts";
import { EXIT, exitCodeForStatus } from "./exit-codes.ts";
import { Refusal } from "./refusal.ts";
import { note, printJson } from "./terminal.ts";

const WRONG_PATH = ["ENOENT", "EISDIR", "ENOTDIR", "EACCES"];

/** Undefined for a fault in the program. A system error names its own cause. */
function classify(error: unknown): [type: string, exitCode: number] | undefined {
  if (error instanceof CommanderError) return ["lookalike_invalid_settings", EXIT.wrongInput];
  if (error instanceof Refusal) return [error.type, exitCodeForStatus(error.status)];
  if (error instanceof LookalikeError)
    return [`lookalike_${error.code}`, exitCodeForStatus(errorCodes[error.code].status)];
  const { code = "", syscall } = (error ?? {}) as NodeJS.ErrnoException;
  if (syscall) return [code, WRONG_PATH.includes(code) ? EXIT.wrongInput : EXIT.failed];
  return undefined;
}

export function reportFailure(error: unknown, json: boolean): void {
  const fromParser = error instanceof CommanderError;
  const known = classify(error);
  const [type, exitCode] = known ?? ["lookalike_internal", EXIT.failed];
  const reason =
    fromParser && error.code === "commander.help"
      ? "Name a command"
      : messageOf(error).replace(/^error: /, "");
  if (!known) console.error(error);
  // The parser has printed its own. Other messages quote names and values from people's files.
  else if (!fromParser) for (const line of reason.split("\n")) note(line);
  if (json) printJson({ error: { type, reason }, exit_code: exitCode });
  process.exitCode = exitCode;
}
