// Dense layers in 8 bits, with outliers smoothed into the weights (SmoothQuant, Xiao et al. 2023).
// Departures: channels are also centred, and ranges are measured as each image runs, so that no
// photo is clipped however unlike the calibration's it is.

import type { Dense, Weights } from "../../learning/dense.ts";
import { applyDense, type Operations } from "../models/network.ts";
import type { CalibratedInput, Calibration } from "./calibration.ts";
import { type Graph, INT8 } from "./graph.ts";
import { type Bytes, toBytes } from "./int8-values.ts";
import { quantiseDense, type Smoothing } from "./int8-weights.ts";
import { floatOperations } from "./operations.ts";

type Affine = Pick<Smoothing, "centre" | "gain">;

interface Quantised {
  terms: Bytes[];
  smoothing: Smoothing;
}

export function int8Operations(graph: Graph, calibration: Calibration): Operations<string> {
  const { node, tensor } = graph;
  const float = floatOperations(graph);
  const row = (data: Float32Array): Weights => ({ shape: [data.length], data });
  const floats = (data: Float32Array): string => float.constant(row(data));
  /** For a value that can be emitted again with the smoothing in its weights, at no cost. */
  const folds = new Map<string, (affine: Affine) => string>();
  const widths = new Map<string, number>();
  const gelus = new Set<string>();
  const quantised = new Map<CalibratedInput, Quantised>();
  let layers = 0;

  function smooth(tokens: string, affine: Affine): string {
    const { centre, gain } = affine;
    const fold = folds.get(tokens);
    if (fold) return fold(affine);
    const centred = centre.some(Boolean) ? node("Sub", [tokens, floats(centre)]) : tokens;
    return gain.some((value) => value !== 1) ? node("Mul", [centred, floats(gain)]) : centred;
  }

  /** `emit` gives a value that ends in a scale and a shift for each channel. */
  function foldable(
    emit: (scale: Float32Array, shift: Float32Array) => string,
    scale: Float32Array,
    shift: Float32Array,
  ): string {
    const value = emit(scale, shift);
    folds.set(value, ({ centre, gain }) =>
      emit(
        scale.map((each, at) => each * (gain[at] as number)),
        shift.map((each, at) => (each - (centre[at] as number)) * (gain[at] as number)),
      ),
    );
    return value;
  }

  function quantise(tokens: string, { range, mean, gain }: CalibratedInput): Quantised {
    const isGelu = gelus.has(tokens);
    const centre = isGelu ? mean.map(() => 0) : mean;
    const smoothing = { mean, centre, gain: gain ?? mean.map(() => 1) };
    const smoothed = smooth(tokens, smoothing);
    const kind = gelus.has(smoothed) ? "gelu" : isGelu ? "skewed" : "centred";
    return { terms: toBytes(graph, smoothed, range, kind), smoothing };
  }

  function dense(tokens: string, layer: Dense, input: CalibratedInput): string {
    const { terms, smoothing } = quantised.get(input) ?? quantise(tokens, input);
    quantised.set(input, { terms, smoothing });
    const rounded = quantiseDense(layer, smoothing);
    // ONNX Runtime fails to make weights unsigned if two products share them.
    const weights = (): string => tensor(INT8, layer.matrix.shape, rounded.matrix);
    function emit(steps: Float32Array, bias: Float32Array): string {
      const product = ({ values, step, zero }: Bytes, ...rest: string[]): string =>
        node("MatMulIntegerToFloat", [values, weights(), step, floats(steps), zero, ...rest]);
      // The kernel applies a step for each token after its bias, which is then wrong.
      if (input.range === "image") return product(terms[0] as Bytes, "", floats(bias));
      return terms.reduce((sum, term) => float.add(product(term), sum), floats(bias));
    }
    return foldable(emit, rounded.steps, rounded.bias);
  }

  return {
    ...float,
    layerNorm: (tokens, { data: scale }, { data: shift }, epsilon) =>
      foldable(
        (...ends) => float.layerNorm(tokens, row(ends[0]), row(ends[1]), epsilon),
        scale,
        shift,
      ),
    gelu(tokens) {
      const activated = float.gelu(tokens);
      gelus.add(activated);
      return activated;
    },
    attention(query, key, value, heads) {
      const width = widths.get(query) as number;
      const over = (values: string) => attendInOneImage(graph, [query, key, values], heads, width);
      const attended = over(value);
      // Each output is a weighted mean of values, so smoothing these smooths it.
      folds.set(attended, (affine) => over(smooth(value, affine)));
      return attended;
    },
    dense(tokens, layer) {
      const at = layers++;
      const input = calibration.inputs.find((each) => each.layers.includes(at));
      const output = input ? dense(tokens, layer, input) : applyDense(float, tokens, layer);
      widths.set(output, layer.bias.data.length);
      return output;
    },
  };
}

/** Reads each head where it lies. On a CPU that is a tenth faster than `MultiHeadAttention`. */
function attendInOneImage(
  { node, integers }: Graph,
  inputs: string[],
  heads: number,
  width: number,
): string {
  const split = (tokens: string) => node("Reshape", [tokens, integers(-1, heads, width / heads)]);
  const [query, key, value] = inputs.map(split) as [string, string, string];
  const scores = node("FusedMatMul", [query, key], {
    transBatchA: 1,
    transBatchB: 1,
    transB: 1,
    alpha: { float: (width / heads) ** -0.5 },
  });
  const byHead = node("FusedMatMul", [node("Softmax", [scores]), value], { transBatchB: 1 });
  const byToken = node("Transpose", [byHead], { perm: [1, 0, 2] });
  return node("Reshape", [byToken, integers(1, -1, width)]);
}
