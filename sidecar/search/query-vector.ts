import { sum } from "simple-statistics";
import type { ModelInfo } from "../embedding/embedder.ts";
import { LookalikeError } from "../errors.ts";
import type { Crop } from "../images/decoder.ts";
import type { QueryImage, QueryImages } from "../images/query-images.ts";
import { imageUrl } from "../images/references.ts";
import type { Timer } from "../metrics/timer.ts";
import { unitVector } from "../tokens/vectors.ts";
import { type Example, idsAmong } from "./examples.ts";
import { labelOf } from "./keys.ts";
import type { Scope } from "./neighbours.ts";
import { readStoredVectors } from "./stored-vectors.ts";
import type { Target } from "./targets.ts";

/** A blend shorter than this share of its weights is rounding noise, and points anywhere. */
const CANCELLED = 1e-3;

export type Photo = { url?: string; image?: string; bytes?: Buffer; crop?: Crop };

function modelOf({ layout, space }: Target): ModelInfo {
  if (space.model) return space.model;
  const reason = `the profile [${layout.profile.name}] brings its own vectors, so search it by [vector] or [id]`;
  throw new LookalikeError("invalid_clause", reason);
}

export function imageToEmbed(target: Target, { url, image = "", bytes, crop }: Photo): QueryImage {
  const model = modelOf(target);
  const { asker, layout } = target;
  if (url === undefined) return { model, crop, asker, ...(bytes ? { bytes } : { base64: image }) };
  const template = layout.profile.url_template;
  const whole = imageUrl(url, template);
  const keyed = whole !== url.trim() && template?.includes("?");
  return { model, crop, asker, url: whole, profile: layout.profile.name, keyed };
}

/** The weighted sum, at unit length: Rocchio's relevance feedback. */
function blend(parts: { vector: Float32Array; weight: number }[], dims: number): Float32Array {
  const [first, second] = parts;
  if (first && !second) return first.vector;
  const total = sum(parts.map(({ weight }) => Math.abs(weight)));
  const blended = Array.from({ length: dims }, (_, at) =>
    sum(parts.map(({ vector, weight }) => (vector[at] as number) * (weight / total))),
  );
  if (Math.hypot(...blended) >= CANCELLED) return unitVector(blended, dims, labelOf());
  const reason = `${labelOf()} the examples cancel each other out, so the query has no direction: change a [weight]`;
  throw new LookalikeError("invalid_vector", reason);
}

/** Says which of several examples an error is about. */
export function blame({ place }: Example, error: unknown): never {
  if (!place || !(error instanceof LookalikeError)) throw error;
  const { code, message, cause, passing } = error;
  throw new LookalikeError(code, `${labelOf(place)} ${message}`, { cause, passing });
}

export const givenVector = ({ space }: Target, { vector, place }: Example): Float32Array =>
  unitVector(vector, space.dims, place ? "[vector]" : `${labelOf()} [vector]`);

export async function queryVector(
  images: QueryImages,
  scope: Scope,
  target: Target,
  examples: Example[],
  timer?: Timer,
): Promise<Float32Array> {
  const { dims } = target.space;
  const stored = await readStoredVectors(scope, target, idsAmong(examples));

  async function vectorOf(example: Example): Promise<Float32Array> {
    const { id, vector, text } = example;
    if (id !== undefined) return stored(id);
    if (text !== undefined) return images.text(modelOf(target), text, timer, target.asker);
    if (vector === undefined) return images.vector(imageToEmbed(target, example), timer);
    return givenVector(target, example);
  }

  const parts = examples.map(async (example) => ({
    vector: await vectorOf(example).catch((error) => blame(example, error)),
    weight: example.weight,
  }));
  return blend(await Promise.all(parts), dims);
}
