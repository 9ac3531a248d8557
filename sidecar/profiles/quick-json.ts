const STEPS = 1e6;
/** A sign, a digit, a point, six decimals and a comma. */
const BYTES_A_VALUE = 10;
const ZERO = 0x30;
const [COMMA, MINUS, POINT] = [0x2c, 0x2d, 0x2e];

/** As JSON.stringify spells them, in a fraction of the time, for it seeks the shortest text of any double. */
function roundedJson(values: number[]): string | undefined {
  const text = Buffer.allocUnsafe(values.length * BYTES_A_VALUE);
  let length = 0;
  for (const value of values) {
    const size = Math.abs(value);
    if (typeof value !== "number" || !(size <= 1)) return undefined;
    const steps = (size * STEPS + 0.5) | 0;
    if (steps / STEPS !== size) return undefined;
    if (value < 0) text[length++] = MINUS;
    text[length++] = ZERO + Number(steps === STEPS);
    let rest = steps === STEPS ? 0 : steps;
    if (rest > 0) text[length++] = POINT;
    while (rest > 0) {
      const digit = (rest / 100_000) | 0;
      text[length++] = ZERO + digit;
      rest = (rest - digit * 100_000) * 10;
    }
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
