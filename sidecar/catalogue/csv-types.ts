import { LosslessNumber } from "lossless-json";
import { LookalikeError } from "../errors.ts";

export type DecimalMark = "." | ",";

interface Conversion {
  /** Undefined leaves the field out. */
  convert(cell: string): unknown;
  warning?: string;
}

const BOOLEAN = /^(true|false)$/i;
/** What people, databases and spreadsheets write where a number is missing. */
const PLACEHOLDER = /^(n\/?a|nan|null|none|-+|#[a-z/0]+[!?]|#n\/a)$/i;
const SPELLINGS = {
  ".": /^(-?)(\d+|[1-9]\d{0,2}(?:[,'’\s]\d{3})+)?(?:\.(\d+))?(e[+-]\d\d?)?$/i,
  ",": /^(-?)(\d+|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)?(?:,(\d+))?(e[+-]\d\d?)?$/i,
};
/** A leading zero, or more digits than a double holds. */
const CODE = /^0\d|^\d{16,}$/;

/** The cell as a JSON number, when it is a number written with this decimal mark. */
function numberOf(cell: string, mark: DecimalMark): string | undefined {
  const [, sign, whole, fraction, exponent] = SPELLINGS[mark].exec(cell) ?? [];
  const digits = whole?.replace(/\D/g, "") ?? "0";
  if ((!whole && !fraction) || CODE.test(digits)) return undefined;
  return `${sign}${digits}${fraction || exponent ? `.${fraction ?? 0}` : ""}${exponent ?? ""}`;
}

/** Sees every cell of a column, then gives them one type, since a field can have only one. */
export class ColumnType {
  readonly #field: string;
  readonly #givenMark: DecimalMark | undefined;
  #cells = 0;
  #booleans = 0;
  #numbers = 0;
  #hasFractions = false;
  /** A cell such as 19.99 settles that the point in this column's 1.250 is a decimal mark. */
  #pointIsDecimal = false;
  #first: { placeholder?: string; text?: string; comma?: string; point?: string } = {};

  constructor(field: string, decimalMark?: DecimalMark) {
    this.#field = field;
    this.#givenMark = decimalMark;
  }

  observe(cell: string, line: number): void {
    const where = `line ${line} has ${JSON.stringify(cell.slice(0, 40))}`;
    if (PLACEHOLDER.test(cell)) {
      this.#first.placeholder ??= where;
      return;
    }
    const [withPoint, withComma] = [numberOf(cell, "."), numberOf(cell, ",")];
    this.#cells++;
    if (BOOLEAN.test(cell)) this.#booleans++;
    if (withPoint ?? withComma) this.#numbers++;
    else this.#first.text ??= where;

    const number = this.#givenMark === "," ? withComma : withPoint;
    if (number?.includes(".")) this.#hasFractions = true;
    // 1,250.50 can be read in only one way, and 1,250 in two.
    if (!number || (!this.#givenMark && cell.includes(",") && withComma))
      this.#first.comma ??= where;
    else if (withComma === undefined) this.#pointIsDecimal = true;
    else if (!this.#givenMark && withComma !== withPoint) this.#first.point ??= where;
  }

  /** Stops where numbers are ambiguous: a field that was mapped wrongly cannot be mapped again. */
  settle(): Conversion {
    const field = this.#field;
    if (this.#cells === 0) return { convert: (cell) => cell };
    if (this.#booleans === this.#cells) return this.#typed((cell) => /true/i.test(cell));
    if (this.#first.text) {
      const looksNumeric = this.#numbers * 2 >= this.#cells || /price/i.test(field);
      const warning = `${field} is stored as text, so ranges will not work on it: ${this.#first.text}`;
      return { convert: (cell) => cell, warning: looksNumeric ? warning : undefined };
    }
    const doubt = this.#first.comma ?? (this.#pointIsDecimal ? undefined : this.#first.point);
    if (doubt) {
      const fix = this.#givenMark
        ? `which is no number with --decimal-mark "${this.#givenMark}". Correct it`
        : `whose meaning depends on the locale. Give --decimal-mark "," or "."`;
      throw new LookalikeError(
        "invalid_catalogue",
        `In column ${field}, ${doubt}, ${fix}, or keep the column as text with --text-field ${field}`,
      );
    }
    return this.#typed((cell) => {
      const number = numberOf(cell, this.#givenMark ?? ".") ?? cell;
      // Elasticsearch maps a field by its first value: after 20 it would index 19.99 as 19.
      const needsFraction = this.#hasFractions && !number.includes(".");
      return new LosslessNumber(needsFraction ? `${number}.0` : number);
    });
  }

  #typed(convert: Conversion["convert"]): Conversion {
    const { placeholder } = this.#first;
    return {
      convert: (cell) => (PLACEHOLDER.test(cell) ? undefined : convert(cell)),
      warning: placeholder && `${this.#field} is left out where it has no value: ${placeholder}`,
    };
  }
}
