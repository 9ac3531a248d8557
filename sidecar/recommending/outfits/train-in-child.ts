import { entryBeside } from "../../child-process.ts";
import { LookalikeError, messageOf } from "../../errors.ts";
import { type Run, runInChild } from "../../jobs/child.ts";
import { tensorFlowEnvironment } from "../../learning/native/installation.ts";
import type { Lesson, Report } from "../../outfits/learn.ts";
import type { KnownProduct } from "../../outfits/product.ts";
import type { Gathered } from "./lesson.ts";

/** The vectors go apart from it. */
export type Errand = Omit<Lesson, "products"> & {
  products: Omit<KnownProduct, "vector">[];
  dims: number;
};
export type Trained = { file: string; report: Report };

/** Libraries are looked for as a process starts, so the child cannot set this up for itself. */
function nativeEnvironment(): NodeJS.ProcessEnv | undefined {
  try {
    // The learnt heads are too small for a GPU, whose memory the embedder needs.
    return tensorFlowEnvironment("cpu");
  } catch {
    // The binding is optional.
    return undefined;
  }
}

/** A broken binding can kill its process, or keep it from starting, so only the parent can fall back. */
export async function trainInChild(
  lesson: Gathered & { dims: number },
  run: Pick<Run, "signal" | "onProgress">,
  native = nativeEnvironment(),
): Promise<Trained & { warning?: string }> {
  const products = lesson.products.map(({ vector: _, ...product }) => product);
  const floats = lesson.products.map(({ vector }) => vector);
  const train = (env?: NodeJS.ProcessEnv): Promise<Trained> =>
    runInChild<Errand, Trained>(
      entryBeside(import.meta.url, "train-main"),
      { ...lesson, products, portable: !env },
      { ...run, floats, env },
    );
  try {
    return await train(native);
  } catch (error) {
    if (!native || run.signal.aborted || error instanceof LookalikeError) throw error;
    const cause = messageOf(error).slice(0, 500);
    const warning = `it was trained on WebAssembly, as TensorFlow's native binding failed: ${cause}`;
    return { ...(await train()), warning };
  }
}
