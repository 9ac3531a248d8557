/** How often a character occurs, without counting past `most`. */
export function countOf(bytes: Buffer, character: string, most: number): number {
  const byte = character.charCodeAt(0);
  let count = 0;
  for (let at = bytes.indexOf(byte); at >= 0 && count < most; at = bytes.indexOf(byte, at + 1)) {
    count++;
  }
  return count;
}
