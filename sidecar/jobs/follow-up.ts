import { LookalikeError } from "../errors.ts";

export interface FollowUp {
  /** Absent when the profile has no index yet, or `warnings` says why it could not start. */
  job?: string;
  warnings: string[];
}

/** Starts the job that brings stored products into line with a change. The change stands whether or not it can. */
export async function followUp(
  submit: () => Promise<string>,
  otherwise: string,
): Promise<FollowUp> {
  try {
    return { job: await submit(), warnings: [] };
  } catch (error) {
    if (!(error instanceof LookalikeError)) throw error;
    return { warnings: error.code === "not_found" ? [] : [`${otherwise}: ${error.message}`] };
  }
}
