#!/usr/bin/env node
import { config } from "dotenv";
import { createProgram } from "./program.ts";

config({ quiet: true });

const args = process.argv.slice(2);
try {
  const program = await createProgram(args);
  await program.parseAsync(args, { from: "user" });
} catch (error) {
  const { reportFailure } = await import("./report-failure.ts");
  reportFailure(error, args.includes("--json"));
}
