/** A vector is the secret of the indices that it was made for, once its URL has stopped working. */
import type { IndexDescription } from "../cluster/indices.ts";
import type { ImageRecord } from "../store/vector-cache.ts";

/** One that has dropped out asks the host again. */
const MAX_HOLDERS = 8;

/** The index that a write or the worker wants vectors for. */
export interface Recipient {
  name: string;
  /** Whether it may have a vector of these holders without asking the image's host. Never rejects. */
  mayTake(holders: string): Promise<boolean>;
}

/** By name, as rights are, so an index that is made again or rolls over stays the same holder. */
export const holderOf = ({ name, dataStream }: IndexDescription): string => dataStream ?? name;

export const namesIn = (holders: string): string[] => holders.split(",").filter(Boolean);

export const withHolder = (holders: string, name: string): string =>
  [...new Set([...namesIn(holders), name])].slice(-MAX_HOLDERS).join();

/**
 * Another index's record, for the host to vouch for by its ETag or its bytes. A date proves nothing:
 * an older placeholder in the file's place is "not modified" too.
 */
export const unconfirmed = (record: ImageRecord | undefined): ImageRecord | undefined =>
  record && { ...record, modified: undefined };
