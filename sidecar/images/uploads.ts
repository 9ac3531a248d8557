import { createHash } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { LookalikeError } from "../errors.ts";

export const UPLOADS_PATH = "/_lookalike/images/";

/** Images that have no URL of their own, such as a folder given to `import`. Named by content. */
export interface Uploads {
  /** Returns the path that stands for the image in a document. */
  add(bytes: Buffer): Promise<string>;
  read(name: string): Promise<Buffer>;
}

export function createUploads(dataDir: string): Uploads {
  const fileOf = (name: string): string => join(dataDir, "images", name.slice(0, 2), name);
  const missing = (cause?: unknown): LookalikeError =>
    new LookalikeError("not_found", "this sidecar holds no imported image of that name", { cause });

  return {
    async add(bytes) {
      const name = createHash("sha256").update(bytes).digest("hex");
      await mkdir(dirname(fileOf(name)), { recursive: true, mode: 0o700 });
      await writeFileAtomic(fileOf(name), bytes, { mode: 0o600 });
      return UPLOADS_PATH + name;
    },
    async read(name) {
      if (!/^[0-9a-f]{64}$/.test(name)) throw missing();
      return readFile(fileOf(name)).catch((cause) => Promise.reject(missing(cause)));
    },
  };
}
