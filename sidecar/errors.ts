import type { ZodError } from "zod";
import { isDiskFull } from "./disk.ts";

/** Every error that the product raises itself. The table in docs/errors.md is generated from this. */
export const errorCodes = {
  invalid_clause: { status: 400, meaning: "The `lookalike` clause is malformed or misplaced." },
  invalid_vector: { status: 400, meaning: "A vector has the wrong length or no direction." },
  invalid_request: { status: 400, meaning: "A request is malformed." },
  invalid_settings: { status: 400, meaning: "A flag or an environment variable is wrong." },
  invalid_catalogue: { status: 400, meaning: "A catalogue or a file of outfits cannot be read." },
  invalid_codebook: { status: 400, meaning: "A codebook is malformed, or is for other vectors." },
  invalid_model: { status: 400, meaning: "A model cannot be found, or is of an unknown kind." },
  no_profile: { status: 400, meaning: "No single profile covers the index." },
  no_vector: { status: 400, meaning: "The document named by `id` has no usable image." },
  not_trained: {
    status: 400,
    meaning: "A mode or route needs a model that is not trained and active.",
  },
  too_few_labels: { status: 400, meaning: "A model cannot be trained on so few labels." },
  too_few_vectors: { status: 400, meaning: "A codebook cannot be trained on so few vectors." },
  image_url_invalid: { status: 400, meaning: "An image's address is not an http or https URL." },
  image_address_refused: { status: 400, meaning: "An image's host is neither public nor listed." },
  image_fetch_failed: { status: 400, meaning: "An image's host refused, or could not be reached." },
  image_timeout: { status: 400, meaning: "An image took too long to download or decode." },
  image_too_large: { status: 400, meaning: "An image has too many bytes or pixels." },
  image_unreadable: { status: 400, meaning: "The bytes are not an image that can be decoded." },
  unauthorized: { status: 401, meaning: "The admin token is missing or wrong." },
  forbidden: {
    status: 403,
    meaning: "The caller may not read the index, or the token is the read-only one.",
  },
  not_found: {
    status: 404,
    meaning: "No such document, profile, job, codebook, model, brand, audit, image or route.",
  },
  conflict: {
    status: 409,
    meaning:
      "A profile clashes with another one or with a mapping, or a codebook or a model is in the wrong state.",
  },
  below_target: { status: 409, meaning: "A plan does not hold the profile's precision target." },
  unsafe_rewrite: {
    status: 409,
    meaning: "Rewriting the index in the background could lose data.",
  },
  body_too_large: { status: 413, meaning: "A request body is over the limit." },
  overloaded: { status: 429, meaning: "Too many images or bulk items are in flight." },
  internal: { status: 500, meaning: "A fault in Lookalike. The log has the detail." },
  engine_unavailable: { status: 500, meaning: "The demo's Elasticsearch could not be started." },
  cluster_unavailable: {
    status: 502,
    meaning: "The cluster is unreachable or refused the sidecar.",
  },
  sidecar_unavailable: { status: 502, meaning: "A command could not reach the sidecar." },
  model_unavailable: { status: 503, meaning: "The model could not be downloaded, loaded or run." },
  out_of_step: {
    status: 503,
    meaning: "One of several sidecars lacks the current snapshot, or is a second primary.",
  },
  invalid_backup: { status: 400, meaning: "A backup cannot be made, read or restored." },
  disk_full: { status: 507, meaning: "The disk of the data folder has no room for a change." },
} as const;

export type ErrorCode = keyof typeof errorCodes;

/** The message is shown to callers. Anything private belongs in `cause`, which is only logged. */
export class LookalikeError extends Error {
  readonly code: ErrorCode;
  /** Whether the same attempt may succeed later. */
  readonly passing: boolean;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions & { passing?: boolean }) {
    super(message, options);
    this.code = code;
    this.passing = options?.passing ?? errorCodes[code].status >= 429;
  }
}

export interface ErrorBody {
  error: { root_cause: { type: string; reason: string }[]; type: string; reason: string };
  status: number;
}

const unforeseen = (error: unknown): LookalikeError =>
  isDiskFull(error)
    ? new LookalikeError("disk_full", "the disk of LOOKALIKE_DATA_DIR is full")
    : new LookalikeError("internal", "Lookalike failed; its log has the detail");

/** Elasticsearch's own error shape, which its clients know how to report. */
export function errorBody(error: unknown): ErrorBody {
  const { code, message } = error instanceof LookalikeError ? error : unforeseen(error);
  const cause = { type: `lookalike_${code}`, reason: message };
  return { error: { root_cause: [cause], ...cause }, status: errorCodes[code].status };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const MAX_ISSUES = 20;

/** Names each key that a schema refused, and why. */
export function invalidRequest({ issues }: ZodError): LookalikeError {
  const problems = issues
    .slice(0, MAX_ISSUES)
    .map(({ path, message }) => (path.length > 0 ? `[${path.join(".")}] ${message}` : message));
  if (issues.length > MAX_ISSUES) problems.push(`and ${issues.length - MAX_ISSUES} more`);
  return new LookalikeError("invalid_request", problems.join("; "));
}
