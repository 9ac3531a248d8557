/** What the application was told, against what the cluster holds. */
import { isDeepStrictEqual } from "node:util";
import { dot } from "../../sidecar/learning/dense.ts";

/** The same picture gives the same vector, but for rounding and its place in a batch. */
const SAME_PICTURE = 0.999;

export interface Product {
  image: string;
  /** Each is a number that no other write used. An update sets `price` alone, or with `image`. */
  stock: number;
  price: number;
  /** Written past the sidecar, and so left to the backfill. */
  old?: boolean;
}

/** A document as one write left it. With no product, it is deleted. */
export interface State {
  product?: Product;
  /** Only where the application sets versions. */
  version?: number;
}

export interface Entry {
  index: string;
  id: string;
  acknowledged: State;
  /** A write that got no answer. It may land at any time, so the document is never written again. */
  inDoubt?: State;
}

export interface Held {
  found: boolean;
  _version?: number;
  _source?: Product & { lookalike?: Added };
}

interface Added {
  state?: string;
  private_v1?: Record<string, { image_0?: { vector?: number[] } } | null>;
}

export interface Violation {
  kind: "lost" | "undone" | "revived" | "version taken" | "unfinished" | "wrong vector";
  where: string;
  detail: string;
}

export async function judge(
  { index, id, acknowledged, inDoubt }: Entry,
  { _source: source, _version: version }: Held,
  vectorOf: (url: string) => Promise<number[]>,
): Promise<Violation | undefined> {
  const violation = (kind: Violation["kind"], ...facts: unknown[]): Violation => ({
    kind,
    where: `${index}/${id}`,
    detail: JSON.stringify(facts),
  });
  const allowed = inDoubt ? [acknowledged, inDoubt] : [acknowledged];
  if (!source) return allowed.every(({ product }) => product) ? violation("lost") : undefined;

  const { lookalike, ...product } = source;
  const state = allowed.find((each) => isDeepStrictEqual(each.product, product));
  if (!state) return violation(acknowledged.product ? "undone" : "revived", product, allowed);
  if (state.version !== undefined && state.version !== version)
    return violation("version taken", version, state.version);
  if (lookalike?.state !== "ready") return violation("unfinished", lookalike);

  const models = Object.values(lookalike.private_v1 ?? {});
  const vector = models.find((slots) => slots?.image_0?.vector)?.image_0?.vector;
  const cosine = vector ? dot(vector, await vectorOf(product.image)) : 0;
  return cosine >= SAME_PICTURE ? undefined : violation("wrong vector", product.image, cosine);
}
