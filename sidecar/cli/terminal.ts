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
