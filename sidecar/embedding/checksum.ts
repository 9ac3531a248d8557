import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";

/** Streams the file, so that the event loop keeps turning. */
export async function sha256OfFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(chunk);
  return hash.digest("hex");
}
