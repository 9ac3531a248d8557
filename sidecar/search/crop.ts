import { z } from "zod";
import { quotable } from "./keys.ts";

/** Fractions that a page has rounded may add up to a little over 1. */
const OVERHANG = 0.002;

const fraction = z.number("must be a fraction of the photo, from 0 to 1").min(0).max(1);
const edge = quotable(fraction);
const extent = quotable(fraction.refine((value) => value !== 0, "must be more than 0"));

const outside = (keys: string) => ({
  error: `reaches outside the photo: ${keys} must be at most 1`,
  when: ({ issues }: { issues: unknown[] }): boolean => issues.length === 0,
});

/** A part of a query's photo, in fractions of the photo as it is shown. */
export const cropSchema = z
  .strictObject(
    { left: edge, top: edge, width: extent, height: extent },
    "must be an object with just left, top, width and height",
  )
  .refine(({ left, width }) => left + width <= 1 + OVERHANG, outside("left + width"))
  .refine(({ top, height }) => top + height <= 1 + OVERHANG, outside("top + height"));
