export const EXIT = {
  done: 0,
  needsAttention: 1,
  wrongInput: 2,
  failed: 3,
  unavailable: 4,
  denied: 5,
} as const;

export const EXIT_CODE_HELP = `Exit codes:
  ${EXIT.done}  done
  ${EXIT.needsAttention}  it ran, and the result needs attention
  ${EXIT.wrongInput}  a flag, an argument, a setting or a file is wrong
  ${EXIT.failed}  it failed, was cancelled, or was refused
  ${EXIT.unavailable}  the sidecar, the cluster or the model is unavailable: try again later
  ${EXIT.denied}  the token or the credentials are missing, wrong or too weak`;

/** The product's own errors have a status too, so one rule serves them and the replies. */
export function exitCodeForStatus(status: number): number {
  if ([400, 413, 415].includes(status)) return EXIT.wrongInput;
  if ([401, 403].includes(status)) return EXIT.denied;
  return [429, 502, 503, 504].includes(status) ? EXIT.unavailable : EXIT.failed;
}

/** Keeps the graver code, where a command has several outcomes. */
export function exitWith(code: number): void {
  process.exitCode = Math.max(Number(process.exitCode ?? EXIT.done), code);
}
