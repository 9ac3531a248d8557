/** The routes for shoppers. They take the caller's cluster credentials, and no token. */
import { z } from "@hono/zod-openapi";
import type { Context } from "hono";
import { MAX_SIMILAR } from "../brands/learn.ts";
import { invalidRequest, LookalikeError } from "../errors.ts";
import type { Monitor } from "../metrics/monitor.ts";
import { MAX_OUTFIT } from "../outfits/sample.ts";
import { readBody } from "../proxy/bodies.ts";
import { createCaller } from "../proxy/caller.ts";
import {
  decode,
  elements,
  isNull,
  jsonIn,
  member,
  textOf,
  unlessMalformed,
} from "../proxy/json-spans.ts";
import { RawJson } from "../proxy/splice.ts";
import type { Upstream } from "../proxy/upstream.ts";
import { findSimilarBrands, similarBrands } from "../recommending/brands/similar.ts";
import type { TrainedModels } from "../recommending/models.ts";
import { explainOutfit, type OutfitQuestion } from "../recommending/outfits/explain.ts";
import { outfitJudgement } from "../recommending/outfits/judgement.ts";
import { productId } from "../recommending/outfits/train-job.ts";
import { onlyProfileOf } from "../recommending/parts.ts";
import { holdsClause } from "../search/find-clauses.ts";
import type { FindTarget } from "../search/targets.ts";
import { createRoutes, json, type Routes } from "./routing.ts";
import { type TimedEnv, timed } from "./timed.ts";

const MAX_BODY_BYTES = 1024 * 1024;

const choice = z.object({
  profile: z.string().optional().describe("Needed only where the index cannot tell."),
});
const query = z.record(z.string(), z.unknown());
const outfitRequest = z.strictObject({
  ids: z
    .array(productId)
    .min(2)
    .max(MAX_OUTFIT)
    .refine((ids) => new Set(ids).size === ids.length, "names a product twice"),
  filter: z
    .union([query, z.array(query)], "expected a query, or a list of them")
    .nullish()
    .describe("What a swap must match."),
  size: z.int().min(0).max(50).default(5).describe("The most swaps."),
});

/** The filter keeps its bytes, as a number in it may be too long to parse. */
function questionIn(bytes: Buffer): OutfitQuestion {
  const body = unlessMalformed(() => jsonIn(bytes));
  const decoded = body && unlessMalformed(() => decode(body));
  if (!decoded)
    throw new LookalikeError(
      "invalid_request",
      'the body must be JSON, such as {"ids": ["1", "2"]}',
    );
  const { data, error } = outfitRequest.safeParse(decoded);
  if (error) throw invalidRequest(error);
  const filter = elements(member(body, "filter")).filter((each) => !isNull(each));
  if (filter.some(holdsClause))
    throw new LookalikeError("invalid_request", "[filter] cannot hold a lookalike clause");
  return { ...data, filter: filter.map((each) => new RawJson(textOf(each))) };
}

interface Parts {
  upstream: Upstream;
  findTarget: FindTarget;
  trained: TrainedModels;
  monitor: Monitor;
}

export function recommendationRoutes({ upstream, findTarget, trained, monitor }: Parts): Routes {
  const routes = createRoutes();

  /** Throws unless the caller may read the index. */
  async function placeOf({ env: { incoming, outgoing }, req, var: { timer } }: Context<TimedEnv>) {
    const caller = createCaller(upstream, incoming.rawHeaders, timer, outgoing);
    const scope = { post: caller.post, index: req.param("index") };
    const target = await findTarget(caller, scope, {
      profile: req.query("profile"),
      model: req.query("model"),
    });
    return { scope, target };
  }

  routes.openAPIRegistry.registerPath({
    method: "post",
    path: "/{index}/_lookalike/outfit",
    summary: "Score and explain an outfit, and find swaps. Takes the caller's cluster credentials",
    security: [],
    request: {
      params: z.object({ index: z.string() }),
      query: choice.extend({
        model: z.string().optional().describe("The embedding model. By default the active one."),
      }),
      body: json(outfitRequest, "The outfit"),
    },
    responses: { 200: json(outfitJudgement, "Judged by its pairs, and explained by the weakest") },
  });
  routes.post("/:index/_lookalike/outfit", timed("outfit", monitor), async (context) => {
    const { raw, plain } = await readBody(context.env.incoming, MAX_BODY_BYTES, context.var.timer);
    const { scope, target } = await placeOf(context);
    return context.json(await explainOutfit(trained, scope, target, questionIn(plain ?? raw)));
  });

  const brandQuery = choice.extend({
    size: z.coerce.number().int().min(1).max(MAX_SIMILAR).default(14),
  });
  routes.openAPIRegistry.registerPath({
    method: "get",
    path: "/{index}/_lookalike/brands/{brand}",
    summary: "The brands most like one. Takes the caller's cluster credentials",
    security: [],
    request: { params: z.object({ index: z.string(), brand: z.string() }), query: brandQuery },
    responses: { 200: json(similarBrands, "Most alike first") },
  });
  // A name may hold a slash, which a proxy on the way may have decoded.
  routes.get("/:index/_lookalike/brands/:brand{.+}", timed("brands", monitor), async (context) => {
    const { data, error } = brandQuery.safeParse(context.req.query());
    if (error) throw invalidRequest(error);
    const { scope, target } = await placeOf(context);
    const wanted = { name: context.req.param("brand"), size: data.size };
    return context.json(await findSimilarBrands(trained, scope, onlyProfileOf(target), wanted));
  });

  return routes;
}
