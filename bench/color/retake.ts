import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import sharp from "sharp";

/** The most that each edge is cut, and by which the exposure and the balance of red and blue change. */
const MOST = { cut: 0.08, exposure: 0.16, warmth: 0.06, tint: 0.02 };

/** The photo as another phone might have taken it: framed, lit and balanced a little differently. */
export async function retake(file: string, seed: number): Promise<Buffer> {
  const random = xoroshiro128plus(seed);
  // Neighbouring seeds start alike.
  random.jump();
  const upTo = (most: number): number => (most * uniformInt(random, 0, 1000)) / 1000;
  const around = (most: number): number => 1 + upTo(2 * most) - most;
  const { width, height } = await sharp(file).metadata();
  const [left = 0, right = 0] = [0, 1].map(() => Math.round(width * upTo(MOST.cut)));
  const [top = 0, bottom = 0] = [0, 1].map(() => Math.round(height * upTo(MOST.cut)));
  const [exposure, warmth] = [around(MOST.exposure), around(MOST.warmth)];
  return sharp(file)
    .extract({ left, top, width: width - left - right, height: height - top - bottom })
    .flop(upTo(1) > 0.5)
    .linear(
      [warmth, around(MOST.tint), 1 / warmth].map((gain) => gain * exposure),
      [0, 0, 0],
    )
    .png({ compressionLevel: 0 })
    .toBuffer();
}
