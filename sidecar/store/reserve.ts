/** A file that takes its room while there is some, and is overwritten in place once the disk is full. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { isDiskFull } from "../disk.ts";

const ROOM = 64 * 1024;

export interface Reserve {
  read(): string;
  /** Does nothing where even this finds no room, as on a file system that copies on write. */
  write(text: string): void;
}

export function reserveIn(file: string): Reserve {
  const contents = (): string => (existsSync(file) ? readFileSync(file, "utf8") : "");
  return {
    read: () => contents().trim(),
    write(text) {
      const padded = text.padEnd(Math.max(ROOM, contents().length));
      try {
        writeFileSync(file, padded, { flag: existsSync(file) ? "r+" : "w", mode: 0o600 });
      } catch (error) {
        if (!isDiskFull(error)) throw error;
      }
    },
  };
}
