import { z } from "zod";

export const prototypeView = z.object({
  words: z.string().describe('Such as "white shirt with blue jeans".'),
  sides: z
    .array(z.array(z.object({ attribute: z.string(), values: z.array(z.string()) })))
    .describe("The main values of each of its two products."),
  share: z.number().describe("Of the real pairs, those that it stands for."),
  lift: z.number().nullable().describe("That share over the share of random pairs."),
});
export type PrototypeView = z.infer<typeof prototypeView>;

const pair = z.object({ ids: z.array(z.string()), score: z.number() });

export const outfitJudgement = z.object({
  score: z
    .number()
    .describe("From 0 to 1: the mean of its pairs'. A random pair scores about 0.5."),
  pairs: z.array(pair).describe("Weakest first."),
  prototype: prototypeView.describe("The compatible one nearest to the weakest pair."),
  clash: prototypeView
    .nullable()
    .describe("One that real outfits avoid, where it is nearer still."),
  discordant: z
    .object({
      id: z.string().describe("The product to replace."),
      attribute: z.string(),
      value: z.string().nullable(),
      guessed: z.boolean().describe("The product lacks the attribute, so this is from its photo."),
      better: z.array(z.string()).describe("Values that raise the score, the best first."),
    })
    .nullable()
    .describe("Null when no change of one attribute helps."),
  swaps: z
    .array(
      z.object({
        index: z.string(),
        id: z.string(),
        replaces: z.string(),
        score: z.number().describe("The outfit's, after the swap."),
        advised: z
          .boolean()
          .describe("It has one of the `better` values. False where no such product helps."),
      }),
    )
    .describe("Best first. Each raises the score."),
  style: z
    .object({ name: z.string(), confidence: z.number() })
    .nullable()
    .describe("Null unless styles were labelled."),
});
export type OutfitJudgement = z.infer<typeof outfitJudgement>;
