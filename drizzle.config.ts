import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "sqlite",
  schema: "./sidecar/store/schema.ts",
  out: "./drizzle",
});
