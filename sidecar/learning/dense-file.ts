import { z } from "zod";
import { floatsText } from "../floats-text.ts";

const weights = z
  .object({ shape: z.array(z.int()), data: floatsText })
  .refine(({ shape, data }) => shape.reduce((a, b) => a * b, 1) === data.length, {
    message: "the number of values does not fit the shape",
  });

/** A layer as the files of color and outfit models hold it. */
export const dense = z.object({ matrix: weights, bias: weights });
