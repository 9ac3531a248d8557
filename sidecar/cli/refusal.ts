import { LookalikeError } from "../errors.ts";
import { printable } from "./terminal.ts";

/** An error reply, from the sidecar or from the cluster behind it. */
export class Refusal extends LookalikeError {
  readonly status: number;
  /** As the reply names it. */
  readonly type: string;

  constructor(status: number, reason: string, type = "refused") {
    super("invalid_request", printable(reason));
    this.status = status;
    this.type = type;
  }
}

/** For `.catch`, where a 404 is an answer. */
export function undefinedIfAbsent(error: unknown): undefined {
  if (error instanceof Refusal && error.status === 404) return undefined;
  throw error;
}
