/** Bulks of every shape that costs the sidecar memory in its own way. */

export const DIMS = 96;

export interface Shape {
  name: string;
  index: "bulk-images" | "bulk-vectors";
  item(at: number): string;
}

const LARGE_BYTES = 1_000_000;

export function shapesOf(urlOf: (at: number) => string, photo: Buffer): Shape[] {
  // Half are known from the start, and get their vectors at once.
  const image = (at: number): object => ({ image: urlOf(at % 2 === 0 ? 0 : at) });
  const vector = (at: number): object => ({
    embedding: Array.from({ length: DIMS }, (_, place) => Number(Math.sin(at + place).toFixed(4))),
  });
  const variants = Array.from({ length: LARGE_BYTES / 25 }, (_, at) => ({ size: at, stock: 1 }));
  const contents = [
    ["neither", "bulk-images", (): object => ({})],
    ["images", "bulk-images", image],
    ["own vectors", "bulk-vectors", vector],
  ] as const;
  const lines = (action: string, at: number, body: object): string =>
    `{"${action}":{"_id":"${at}"}}\n${JSON.stringify(body)}\n`;
  const inline = (at: number): string =>
    `data:image/jpeg;base64,${Buffer.concat([photo, Buffer.alloc(200_000, `${at} `)]).toString("base64")}`;

  return [
    ...contents.flatMap(([name, index, content]) => [
      {
        name: `small, ${name}`,
        index,
        item: (at: number) => lines("index", at, { title: "A shirt", price: at, ...content(at) }),
      },
      {
        name: `large, ${name}`,
        index,
        item: (at: number) => lines("index", at, { variants, ...content(at) }),
      },
    ]),
    {
      name: "small updates, images",
      index: "bulk-images",
      item: (at) => lines("update", at, { doc: image(at) }),
    },
    {
      name: "large, inline images",
      index: "bulk-images",
      item: (at) => lines("index", at, { image: inline(at) }),
    },
  ];
}

export function filled({ item }: Shape, bytes: number): { body: Buffer; items: number } {
  const body = Buffer.alloc(bytes);
  let length = 0;
  for (let items = 0; ; items++) {
    const text = item(items);
    if (length + text.length > bytes) return { body: body.subarray(0, length), items };
    length += body.write(text, length);
  }
}
