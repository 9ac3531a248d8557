import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { LookalikeError, messageOf } from "../../errors.ts";
import { type Call, sidecarCommand } from "../command.ts";
import { METHODS } from "../sidecar-client.ts";
import { printJson } from "../terminal.ts";

function parseBody(json: string): object {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new LookalikeError("invalid_settings", `The body is not JSON: ${messageOf(error)}`);
  }
}

async function call({ client }: Call, given = "", route = "", body?: string): Promise<void> {
  const method = METHODS.find((each) => each === given.toUpperCase());
  if (!method)
    throw new LookalikeError("invalid_settings", `The method is one of ${METHODS.join(", ")}`);
  const path = `/_lookalike/${route.replace(/^\/?(_lookalike\/)?/, "")}`;
  const json = body === "-" ? await text(process.stdin) : body;
  printJson(await client.admin(method, path, json === undefined ? undefined : parseBody(json)));
}

export const apiCommand = (): Command =>
  sidecarCommand(
    "api <method> <path> [body]",
    "call a JSON route under /_lookalike with the admin token. A body of - is standard input. GET openapi.json lists the routes",
    call,
  );
