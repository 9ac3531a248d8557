import { stringify } from "lossless-json";

/** Catalogues come from other people, and an escape sequence in one could drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]+/gu, " ");
}

export function printLines(lines: string[]): void {
  console.log(lines.map(printable).join("\n"));
}

/** JSON itself escapes only the control characters below U+0020. */
export function printJson(value: unknown): void {
  const escaped = (control: string) => `\\u00${control.charCodeAt(0).toString(16)}`;
  console.log(stringify(value, undefined, 2)?.replace(/[\u007f-\u009f]/g, escaped));
}

/** All that is not the result goes to standard error, so that the result can be piped. */
export function note(text: string): void {
  console.error(printable(text));
}

/** Prints a command's result, as JSON or in words. `none` stands in for no lines. */
export function show<Result>(
  { json }: { json?: boolean },
  result: Result,
  inWords: (result: Result) => string[],
  none = "None.",
): void {
  const lines = json ? [] : inWords(result);
  if (json) printJson(result);
  else printLines(lines.length > 0 ? lines : [none]);
}

/** Pads every cell but a row's last to the width of its column. */
export function table(rows: (string | number)[][]): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [at, cell] of row.entries())
      widths[at] = Math.max(widths[at] ?? 0, `${cell}`.length);
  return rows.map((row) =>
    row
      .map((cell, at) => `${cell}`.padEnd(widths[at] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

/** The last line of a list that is one page of more. */
export const moreThan = (shown: unknown[], total: number): string[] =>
  shown.length < total ? [`${shown.length} of ${total}. See --from and --size.`] : [];
