import type { Logger } from "pino";
import { errorBody, LookalikeError } from "../errors.ts";
import { ClusterRefusal } from "./caller.ts";

export interface Failure {
  status: number;
  /** Raw: name, value, name, ... */
  headers: string[];
  body: Buffer;
}

/** The one place where an error becomes a reply, for the proxy and the product's routes alike. */
export function failureOf(error: unknown, log: Logger): Failure {
  const json = ["Content-Type", "application/json"];
  if (error instanceof ClusterRefusal) {
    return { status: error.status, headers: [...error.headers, ...json], body: error.body };
  }
  const body = errorBody(error);
  if (!(error instanceof LookalikeError)) log.error({ err: error }, "request failed");
  // The fleet logs that once, and a load balancer asks every second.
  else if (body.status >= 500 && error.code !== "out_of_step") log.warn(error.message);
  return { status: body.status, headers: json, body: Buffer.from(JSON.stringify(body)) };
}
