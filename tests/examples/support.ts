import { cp } from "node:fs/promises";
import { join } from "node:path";
import { inject } from "vitest";
import { commandIn } from "../package/installs.ts";

export const demo = inject("demo");
const [install] = inject("installs");

// Copied out as a user would, so that `lookalike` is found as a package.
const shipped = join(install.folder, "node_modules/lookalike/examples");
await cp(shipped, join(install.folder, "examples"), { recursive: true });

export const run = commandIn(install, {
  LOOKALIKE_URL: demo.url,
  LOOKALIKE_ADMIN_TOKEN: demo.admin_token,
  PORT: "0",
});
