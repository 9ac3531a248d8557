/** Decimals, which the cluster spells its own way whenever it parses a source and writes it out. */
import { type Json, textOf } from "../../proxy/json-spans.ts";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+([.eE][\d.eE+-]*)?/g;

export function* decimalsIn(value: Json): Generator<string> {
  for (const [text, fraction] of textOf(value).matchAll(STRING_OR_NUMBER)) if (fraction) yield text;
}

/** Whether Java spells this decimal the same after parsing it. Outside this range it uses exponents. */
export function survivesJava(text: string): boolean {
  const value = Number(text);
  const plain = value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7);
  return plain && text === (Number.isInteger(value) ? `${value}.0` : `${value}`);
}
