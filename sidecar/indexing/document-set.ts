import { randomInt } from "node:crypto";
import { someInTurns } from "./in-turns.ts";

/** Unknown to callers, who could otherwise choose ids that all want one place. */
const SEED = randomInt(2 ** 31);

/** 53 bits, and never 0. Two documents that share one only wait for each other needlessly. */
export function hashOf(document: string): number {
  let high = SEED;
  let low = ~SEED;
  for (let at = 0; at < document.length; at++) {
    const code = document.charCodeAt(at);
    high = Math.imul(high ^ code, 0x9e3779b1);
    high ^= high >>> 15;
    low = Math.imul(low ^ code, 0x85ebca6b);
    low ^= low >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0) || 1;
}

/**
 * The hashes of the documents that one request writes. For a million, a Set of strings takes 100 MB
 * and stalls the process each time that it grows. This takes 12 MB, at once.
 */
export class DocumentSet {
  readonly #places: Float64Array;

  constructor(capacity: number) {
    this.#places = new Float64Array(Math.ceil(capacity * 1.5) + 1);
  }

  /** Whether it is new. */
  add(hash: number): boolean {
    const place = this.#placeOf(hash);
    const isNew = this.#places[place] === 0;
    this.#places[place] = hash;
    return isNew;
  }

  has(hash: number): boolean {
    return this.#places[this.#placeOf(hash)] !== 0;
  }

  meets(other: DocumentSet): Promise<boolean> {
    if (other.#places.length < this.#places.length) return other.meets(this);
    return someInTurns(this.#places, (hash) => hash !== 0 && other.has(hash));
  }

  /** Where it is, or else the free place that it would take. */
  #placeOf(hash: number): number {
    const places = this.#places;
    let place = (hash >>> 1) % places.length;
    while (places[place] !== 0 && places[place] !== hash) place = (place + 1) % places.length;
    return place;
  }
}
