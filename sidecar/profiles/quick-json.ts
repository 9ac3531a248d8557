const STEPS = 1e6;
/** A sign, a digit, a point, six decimals and a comma. */
const BYTES_A_VALUE = 10;
const ZERO = 0x30;
const [COMMA, MINUS, POINT] = [0x2c, 0x2d, 0x2e];
/** "000" to "999". */
const TRIPLES = Buffer.from(
  Array.from({ length: 1000 }, (_, at) => `${at}`.padStart(3, "0")).join(""),
);

/** As JSON.stringify spells them, in a fraction of the time, for it seeks the shortest text of any double. */
function roundedJson(values: number[]): string | undefined {
  const text = Buffer.allocUnsafe(values.length * BYTES_A_VALUE);
  let length = 0;
  for (let at = 0; at < values.length; at++) {
    const value = values[at] as number;
    const size = Math.abs(value);
    if (typeof value !== "number" || !(size <= 1)) return undefined;
    const steps = (size * STEPS + 0.5) | 0;
    if (steps / STEPS !== size) return undefined;
    // A branch on the sign would be guessed wrongly half of the time.
    text[length] = MINUS;
    length += Number(value < 0);
    const fraction = steps % STEPS;
    const high = 3 * ((fraction / 1000) | 0);
    const low = 3 * fraction - 1000 * high;
    text[length] = ZERO + Number(steps === STEPS);
    text[length + 1] = POINT;
    for (let digit = 0; digit < 3; digit++) {
      text[length + 2 + digit] = TRIPLES[high + digit] as number;
      text[length + 5 + digit] = TRIPLES[low + digit] as number;
    }
    length += fraction === 0 ? 1 : 8;
    while (fraction > 0 && text[length - 1] === ZERO) length--;
    text[length++] = COMMA;
  }
  return `[${text.toString("latin1", 0, length - 1)}]`;
}

/** Equal to JSON.stringify on plain data, and quicker for vectors of six decimals. */
export function quickJson(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return roundedJson(value) ?? JSON.stringify(value);
  let text = "";
  for (const [key, inner] of Object.entries(value)) {
    if (inner !== undefined) text += `${text && ","}${JSON.stringify(key)}:${quickJson(inner)}`;
  }
  return `{${text}}`;
}
