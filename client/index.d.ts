/** A part of a photo, in fractions of the photo as a browser shows it. */
export interface LookalikeCrop {
  left: number;
  top: number;
  width: number;
  height: number;
}

interface Subjects {
  /** The photo's URL. */
  url: string;
  /** The photo as base64, or as a data URL. */
  image: string;
  /** A product in the searched indices. It is left out of the hits. */
  id: string | number;
  /** As many numbers as the profile's vectors have. */
  vector: readonly number[];
  /** A description, for a model with a text side. */
  text: string;
  /** Several examples. The query is their weighted sum. */
  like: readonly LookalikeExample[];
}

interface Companions {
  /** The part of `url` or `image` to search by. */
  crop?: LookalikeCrop;
  /** Examples to move away from. */
  unlike?: readonly LookalikeExample[];
}

type Keys = Subjects & Companions;
type Only<Key extends keyof Keys> = Pick<Keys, Key> & {
  [Other in Exclude<keyof Keys, Key>]?: never;
};
type Subject =
  Only<"url" | "crop"> | Only<"image" | "crop"> | Only<"id"> | Only<"vector"> | Only<"text">;

export type LookalikeExample = Subject & {
  /** From 0 to 1,000,000. A like weighs 1 by default. */
  weight?: number;
};

export type LookalikeMode = "similar" | "same_style" | "goes_with";

/** The body of the `lookalike` clause: exactly one subject, and any of these options. */
export type LookalikeClause = (Subject | Only<"like" | "unlike">) & {
  /** The default is `similar`. The others are learnt from your outfits. */
  mode?: LookalikeMode;
  /** How many products match, over all shards. The default is 100, or `size` if larger. */
  k?: number;
  /** A cosine, below which nothing matches. */
  min_similarity?: number;
  /** Scans every product. */
  exact?: boolean;
  /** A query, or a list of them, that the neighbours must match. */
  filter?: object | readonly object[];
  boost?: number;
  _name?: string;
  /** Searches only that profile's indices. */
  profile?: string;
  /** Searches the vectors of the model on standby, by name or id. */
  model?: string;
};

/** The `lookalike` object in the source of a product that has an image. */
export interface LookalikeFields {
  state: "ready" | "pending" | "failed";
  /** Why the first bad image failed. */
  error?: string;
  /** Absent when the tagger is unsure. */
  color?: string;
}

/**
 * Returns `{ lookalike: clause }`, which the official client then takes wherever it takes a query.
 * Its query type cannot be extended, but accepts any type that shares a key with it.
 */
export function lookalike(clause: LookalikeClause): { lookalike: LookalikeClause; bool?: never };
