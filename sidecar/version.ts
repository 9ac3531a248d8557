import { createRequire } from "node:module";

export const { version }: { version: string } = createRequire(import.meta.url)("../package.json");

export const compareVersions = (a: string, b: string): number =>
  a.localeCompare(b, "en", { numeric: true });
