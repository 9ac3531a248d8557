import type { Dense } from "../../learning/dense.ts";

export interface Int8Dense {
  /** [inputs, outputs] */
  matrix: Int8Array;
  /** What one step of each output's column is worth. */
  steps: Float32Array;
  bias: Float32Array;
}

/** The layer will be fed `(x - centre) * gain`, where `x` averages `mean`. */
export type Smoothing = Record<"mean" | "centre" | "gain", Float32Array>;

/**
 * Rounds each column on its own scale. The bias takes up what the centre and the rounding do to the
 * mean input (bias correction, Nagel et al. 2019).
 */
export function quantiseDense(layer: Dense, { mean, centre, gain }: Smoothing): Int8Dense {
  const { data, shape } = layer.matrix;
  const [inputs, outputs] = shape as [number, number];
  if (mean.length !== inputs) throw new Error("the calibration is not of this network");

  const steps = new Float32Array(outputs).fill(1e-20);
  for (let input = 0, at = 0; input < inputs; input++) {
    const toStep = 1 / (127 * (gain[input] as number));
    for (let output = 0; output < outputs; output++, at++) {
      const step = Math.abs(data[at] as number) * toStep;
      if (step > (steps[output] as number)) steps[output] = step;
    }
  }

  const matrix = new Int8Array(data.length);
  const bias = Float64Array.from(layer.bias.data);
  for (let input = 0, at = 0; input < inputs; input++) {
    const [average, scale] = [mean[input] as number, gain[input] as number];
    const fed = (average - (centre[input] as number)) * scale;
    for (let output = 0; output < outputs; output++, at++) {
      const weight = data[at] as number;
      const step = steps[output] as number;
      // Truncating a positive number is several times faster than Math.round.
      const rounded = ((weight / (scale * step) + 128.5) | 0) - 128;
      matrix[at] = rounded;
      bias[output] = (bias[output] as number) + average * weight - fed * rounded * step;
    }
  }
  return { matrix, steps, bias: Float32Array.from(bias) };
}
