/** OKLab (Ottosson 2020): lightness from 0 to 1 and two opponent axes, in which distance is about what the eye sees. */

const LINEAR = Float32Array.from({ length: 256 }, (_, byte) => {
  const value = byte / 255;
  return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
});

/** Converts every RGB triple. */
export function toOklab(rgb: Uint8Array): Float32Array {
  const lab = new Float32Array(rgb.length);
  for (let at = 0; at < rgb.length; at += 3) {
    // Padding and plain backdrops repeat, and the cube roots are most of the cost.
    if (
      at > 0 &&
      rgb[at] === rgb[at - 3] &&
      rgb[at + 1] === rgb[at - 2] &&
      rgb[at + 2] === rgb[at - 1]
    ) {
      for (let axis = at; axis < at + 3; axis++) lab[axis] = lab[axis - 3] as number;
      continue;
    }
    const r = LINEAR[rgb[at] as number] as number;
    const g = LINEAR[rgb[at + 1] as number] as number;
    const b = LINEAR[rgb[at + 2] as number] as number;
    const long = Math.cbrt(0.4122214708 * r + 0.5363325363 * g + 0.0514459929 * b);
    const medium = Math.cbrt(0.2119034982 * r + 0.6806995451 * g + 0.1073969566 * b);
    const short = Math.cbrt(0.0883024619 * r + 0.2817188376 * g + 0.6299787005 * b);
    lab[at] = 0.2104542553 * long + 0.793617785 * medium - 0.0040720468 * short;
    lab[at + 1] = 1.9779984951 * long - 2.428592205 * medium + 0.4505937099 * short;
    lab[at + 2] = 0.0259040371 * long + 0.7827717662 * medium - 0.808675766 * short;
  }
  return lab;
}

/** Between the color at `at` in a list of triples and another. */
export function squaredDistance(lab: Float32Array, at: number, color: ArrayLike<number>): number {
  const lightness = (lab[at * 3] as number) - (color[0] as number);
  const a = (lab[at * 3 + 1] as number) - (color[1] as number);
  const b = (lab[at * 3 + 2] as number) - (color[2] as number);
  return lightness * lightness + a * a + b * b;
}
