import { findHeader, type Header } from "./csv-header.ts";
import { isTotal, type Row, rowsUnder } from "./csv-rows.ts";
import { ColumnType } from "./csv-types.ts";
import type { Problem, Reader, ReadOptions } from "./entries.ts";
import { findByRole, findNamed, isCodeName, isImageName } from "./field-names.ts";
import { splitImages } from "./image-values.ts";
import { readLines } from "./lines.ts";

/** Reads the file once here, because a column's type depends on all of its cells. */
export async function openCsv(file: string, options: ReadOptions): Promise<Reader> {
  const header = await findHeader(file, options);
  const { fields } = header;
  const rows = () => productRows(file, header, options.encoding);

  const isImage = (field: string) => options.imageFields?.includes(field) ?? isImageName(field);
  const textFields = [
    ...(options.textFields ?? []),
    options.idField ?? findByRole(fields, "id") ?? "",
    findByRole(fields, "title") ?? "",
  ];
  const types = fields.map((field) =>
    !field || isImage(field) || isCodeName(field) || findNamed(textFields, field)
      ? undefined
      : new ColumnType(field, options.decimalMark),
  );
  for await (const row of rows()) {
    if ("cause" in row) continue;
    for (const [column, cell] of row.cells.entries()) {
      if (cell) types[column]?.observe(cell, row.line);
    }
  }
  const settled = types.map((type) => type?.settle());

  function fieldOf(cell: string, column: number): [string, unknown][] {
    const field = fields[column];
    if (!field || !cell) return [];
    if (isImage(field)) {
      const images = splitImages(cell);
      return [[field, images.length === 1 ? images[0] : images]];
    }
    const value = settled[column] ? settled[column].convert(cell) : cell;
    return value === undefined ? [] : [[field, value]];
  }

  return {
    warnings: settled.flatMap((type) => type?.warning ?? []),
    async *entries() {
      for await (const row of rows()) {
        yield "cause" in row
          ? row
          : { line: row.line, source: Object.fromEntries(row.cells.flatMap(fieldOf)) };
      }
    },
  };
}

async function* productRows(
  file: string,
  header: Header,
  encoding?: string,
): AsyncGenerator<Row | Problem> {
  const width = header.fields.length;
  for await (const row of rowsUnder(header, readLines(file, encoding))) {
    if ("cause" in row) {
      yield row;
      continue;
    }
    const { line, cells } = row;
    const fits = cells.length >= width && !cells.slice(width).some(Boolean);
    const detail = `${cells.length} cells for ${width} columns`;
    if (!fits) yield { line, cause: "The row's cells do not match the header", detail };
    else if (isTotal(cells)) yield { line, cause: "The row is a total, not a product" };
    else yield row;
  }
}
