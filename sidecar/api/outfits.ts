/** Outfits as an admin sees them. These routes read the cluster with the sidecar's credentials. */

import { z } from "@hono/zod-openapi";
import { readOutfits } from "../catalogue/outfits.ts";
import { jobSummary } from "../changes/summaries.ts";
import { inRandomOrder } from "../cluster/random-order.ts";
import { inTurns } from "../indexing/in-turns.ts";
import { styleMap } from "../outfits/map.ts";
import { guessStyle } from "../outfits/model.ts";
import { listPrototypes } from "../outfits/prototypes.ts";
import { styleVector } from "../outfits/style.ts";
import { prototypeView } from "../recommending/outfits/judgement.ts";
import { wholeShelf } from "../recommending/outfits/lesson.ts";
import { findProducts, hasPicture } from "../recommending/outfits/products.ts";
import type { Parts } from "../recommending/parts.ts";
import { hasAnyVector } from "../search/knn.ts";
import { userOf } from "./record-changes.ts";
import { createRoutes, json, page, profileParams as params, type Routes } from "./routing.ts";
import { writeQuery } from "./trained-models.ts";

const PROBLEMS_SHOWN = 20;

const seed = z.coerce.number().pipe(z.int32());

const uploadQuery = writeQuery.extend({
  activate: z.stringbool().optional().describe("By default only while no model is active."),
  seed: seed.optional(),
  index: page.shape.index,
  model: z.string().optional().describe("The embedding model. By default the active one."),
  encoding: z.string().optional().describe("By default UTF-8."),
});

export const outfitUpload = z.object({
  id: z.string().describe("Of the train_outfits job."),
  outfits: z.int(),
  labelled: z.int().describe("Those with a style."),
  lines_left_out: z.int(),
  problems: z
    .array(z.object({ line: z.int().optional(), cause: z.string(), detail: z.string().optional() }))
    .describe(`The first ${PROBLEMS_SHOWN}.`),
});
export type OutfitUpload = z.infer<typeof outfitUpload>;

export const outfitPrototypes = z.object({
  model: z.string(),
  prototypes: z
    .array(
      prototypeView.extend({
        kind: z.enum(["compatible", "incompatible"]),
        examples: z
          .array(z.array(z.string()))
          .describe("Pairs of product ids, in the order of `sides`."),
      }),
    )
    .describe("The compatible ones by their share, then the clashes."),
  pairings: z.array(
    z.object({
      category: z.string(),
      partners: z.array(z.string()).describe("Worn with it, the most frequent first."),
      rivals: z.array(z.string()).describe("Left out of a goes_with search for it."),
    }),
  ),
});
export type OutfitPrototypes = z.infer<typeof outfitPrototypes>;

export const outfitMap = z.object({
  model: z.string(),
  points: z.array(
    z.object({
      index: z.string(),
      id: z.string(),
      x: z.number().describe("From 0 to 1, as is y."),
      y: z.number(),
      category: z.string().optional(),
      style: z.string().optional().describe("Guessed, where styles were labelled."),
    }),
  ),
});
export type OutfitMap = z.infer<typeof outfitMap>;

export function outfitRoutes({ background, trained, jobs }: Parts): Routes {
  const { existing } = background.registry;
  const routes = createRoutes();

  routes.openapi(
    {
      method: "post",
      path: "/{name}/outfits/upload",
      summary: "Start train_outfits on a file. The body is the .jsonl or .csv",
      request: { params, query: uploadQuery },
      responses: { 200: json(outfitUpload, "Queued") },
    },
    async (context) => {
      const profile = existing(context.req.valid("param").name).profile.name;
      const { encoding, ...given } = context.req.valid("query");
      const { outfits, problems } = await readOutfits(
        Buffer.from(await context.req.arrayBuffer()),
        encoding,
      );
      const options = { ...given, outfits };
      const id = await jobs.submit("train_outfits", profile, options, false, userOf(context));
      context.set("change", { profile, summary: jobSummary("train_outfits", options) });
      const labelled = outfits.filter(({ style }) => style).length;
      const left = { lines_left_out: problems.length, problems: problems.slice(0, PROBLEMS_SHOWN) };
      return context.json({ id, outfits: outfits.length, labelled, ...left }, 200);
    },
  );

  routes.openapi(
    {
      method: "get",
      path: "/{name}/outfits/prototypes",
      summary: "What a model has learnt, in words and with example products",
      request: {
        params,
        query: z.object({ id: z.string().optional().describe("By default the active model.") }),
      },
      responses: { 200: json(outfitPrototypes, "Its prototypes, and which categories pair up") },
    },
    (context) => {
      const layout = existing(context.req.valid("param").name);
      const { id } = context.req.valid("query");
      const stored = id ? trained.get(layout, "outfits", id) : trained.serving(layout, "outfits");
      const model = trained.outfitModel(stored);
      return context.json(
        { model: stored.id, prototypes: listPrototypes(model), pairings: model.pairings },
        200,
      );
    },
  );

  routes.openapi(
    {
      method: "get",
      path: "/{name}/outfits/map",
      summary: "Products drawn at random, placed by their style",
      request: {
        params,
        query: z.object({
          index: page.shape.index,
          size: page.shape.size.unwrap().default(250),
          seed: seed.default(1),
        }),
      },
      responses: { 200: json(outfitMap, "By the active model") },
    },
    async (context) => {
      const layout = existing(context.req.valid("param").name);
      const wanted = context.req.valid("query");
      const active = trained.serving(layout, "outfits");
      const model = trained.outfitModel(active);
      const { scope, shelf } = await wholeShelf(background, layout, wanted);
      const query = inRandomOrder(
        { bool: { filter: hasAnyVector(layout.space, shelf.slots) } },
        wanted.seed,
      );
      const found = await findProducts(scope, shelf, { query, size: wanted.size });
      const products = await inTurns(found.filter(hasPicture), (product) => ({
        ...product,
        style: styleVector(model, product),
      }));
      const places = products.length > 0 ? styleMap(products) : [];
      const points = products.map(({ index, id, category, style }, at) => ({
        index,
        id,
        ...(places[at] as { x: number; y: number }),
        category,
        style: guessStyle(model, [style])?.name,
      }));
      return context.json({ model: active.id, points }, 200);
    },
  );

  return routes;
}
