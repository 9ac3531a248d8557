import { type Product, productOf, seeded } from "./data.ts";
import { nearestAmong } from "./nearest.ts";

const NEIGHBOURS = 60;
const MIXED = 8;

/** Adds mixtures, at random weights, of 8 of a real vector's 60 nearest neighbours. */
export async function grow(real: Product[], size: number): Promise<Product[]> {
  if (size <= real.length) return real.slice(0, size);
  const dims = real[0]?.vector.length ?? 0;
  const neighbours = await nearestAmong(real, real, NEIGHBOURS);
  const random = seeded(2);
  const below = (count: number): number => Math.floor(random() * count);
  const added = Array.from({ length: size - real.length }, (_, at) => {
    const mixture = new Float32Array(dims);
    const around = neighbours[below(real.length)] as Product[];
    for (let part = 0; part < MIXED; part++) {
      const { vector } = around[below(NEIGHBOURS)] as Product;
      const weight = -Math.log(1 - random());
      for (let column = 0; column < dims; column++)
        mixture[column] = (mixture[column] as number) + weight * (vector[column] as number);
    }
    return productOf(1e6 + at, mixture, random());
  });
  return [...real, ...added];
}
