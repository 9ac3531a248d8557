import { z } from "@hono/zod-openapi";
import { describeColors } from "../color/description.ts";
import { findProduct } from "../color/find-product.ts";
import { paletteOf } from "../color/palette.ts";
import { invalidRequest, LookalikeError } from "../errors.ts";
import type { QueryImages } from "../images/query-images.ts";
import type { Monitor } from "../metrics/monitor.ts";
import { readBody } from "../proxy/bodies.ts";
import { createCaller } from "../proxy/caller.ts";
import { decode, isObject, jsonIn, unlessMalformed } from "../proxy/json-spans.ts";
import type { Upstream } from "../proxy/upstream.ts";
import { cropSchema } from "../search/crop.ts";
import { imageToEmbed, type Photo } from "../search/query-vector.ts";
import type { FindTarget } from "../search/targets.ts";
import type { Tags } from "../tagging/tags.ts";
import { encode } from "../tokens/distances.ts";
import { roundedVector } from "../tokens/vectors.ts";
import { createRoutes, json, type Routes } from "./routing.ts";
import { timed } from "./timed.ts";

const photoRequest = z
  .strictObject({ url: z.string().min(1), image: z.string().min(1), crop: cropSchema })
  .partial()
  .refine(({ url, image }) => !url !== !image, "give either [url] or [image]");

const analysis = z.object({
  vector: z.array(z.number()),
  tokens: z.array(z.string()),
  color: z.object({
    name: z
      .string()
      .nullable()
      .describe("Null when the confidence is below the profile's threshold."),
    confidence: z.number().describe("The chance that the likeliest name is right."),
    palette: z
      .array(z.object({ hex: z.string(), share: z.number() }))
      .describe("Of the product alone, largest first."),
  }),
});

interface Parts {
  upstream: Upstream;
  findTarget: FindTarget;
  images: QueryImages;
  tags: Tags;
  monitor: Monitor;
  maxBodyBytes: number;
}

/** By content, because curl labels both a file and a JSON body as a form. */
function photoIn(bytes: Buffer): Photo {
  const body = unlessMalformed(() => jsonIn(bytes));
  if (!body || !isObject(body)) return { bytes };
  const request = unlessMalformed(() => decode(body));
  if (!request) throw new LookalikeError("invalid_request", "the body is not valid JSON");
  const { data, error } = photoRequest.safeParse(request);
  if (error) throw invalidRequest(error);
  return data;
}

export function analyzeRoutes(parts: Parts): Routes {
  const { upstream, findTarget, images, tags, monitor, maxBodyBytes } = parts;
  const routes = createRoutes();
  routes.openAPIRegistry.registerPath({
    method: "post",
    path: "/{index}/_lookalike/analyze",
    summary: "The vector, tokens and color of a photo. Takes the caller's cluster credentials",
    security: [],
    request: {
      params: z.object({ index: z.string() }),
      query: z.object({ model: z.string().optional().describe("By default the active one.") }),
      body: {
        content: { "application/json": { schema: photoRequest }, "image/*": { schema: {} } },
      },
    },
    responses: { 200: json(analysis, "What a document with this image would store") },
  });

  return routes.post("/:index/_lookalike/analyze", timed("analyze", monitor), async (context) => {
    const { timer } = context.var;
    const { incoming, outgoing } = context.env;
    const { raw, plain } = await readBody(incoming, maxBodyBytes, timer);
    const caller = createCaller(upstream, incoming.rawHeaders, timer, outgoing);
    const target = await findTarget(
      caller,
      {
        post: caller.post,
        index: context.req.param("index"),
      },
      { model: context.req.query("model") },
    );
    const embedded = await images.embedded(imageToEmbed(target, photoIn(plain ?? raw)), timer);
    const vector = roundedVector(embedded.vector);
    const { codebook } = target.space;
    const tokens = codebook ? (await encode([codebook], [vector])).flat().map(String) : [];
    const product = findProduct(embedded.picture, embedded.patches);
    const guess = tags.judge(target.layout, [{ colors: describeColors(product), vector }]);
    const color = { ...guess, palette: paletteOf(product) };
    return context.json({ vector, tokens, color } satisfies z.infer<typeof analysis>);
  }) as Routes;
}
