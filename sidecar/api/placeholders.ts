import { z } from "@hono/zod-openapi";
import { explained, postWith } from "../cluster/client.ts";
import { minSimilarity } from "../duplicates/find-job.ts";
import type { Placeholders } from "../duplicates/placeholders.ts";
import { LookalikeError } from "../errors.ts";
import type { QueryImages } from "../images/query-images.ts";
import type { Background } from "../indexing/background/background.ts";
import { type FollowUp, followUp } from "../jobs/follow-up.ts";
import type { JobRunner } from "../jobs/runner.ts";
import { profileName } from "../profiles/profile.ts";
import { type Layout, ROOT } from "../profiles/stored-shape.ts";
import { queryVector } from "../search/query-vector.ts";
import { roundedVector } from "../tokens/vectors.ts";
import {
  acknowledged,
  createRoutes,
  json,
  profileParams as params,
  type Routes,
} from "./routing.ts";

const placeholderParams = params.extend({ placeholder: profileName });

const placeholderList = z.object({
  placeholders: z.array(
    z.object({
      name: z.string(),
      min_similarity: z.number(),
      in_use: z.boolean().describe("False when only another model knows its image: mark it again."),
    }),
  ),
});
export type PlaceholderList = z.infer<typeof placeholderList>;

const text = z.string().min(1).optional();
const marking = z
  .strictObject({
    id: text.describe("A product that shows it."),
    index: text.describe("With [id]."),
    slot: text.describe(
      "With [id]: which of its images, as a group names it. By default the first.",
    ),
    url: text,
    image: text,
    vector: z.array(z.number()).optional(),
    min_similarity: minSimilarity,
  })
  .refine(
    ({ id, url, image, vector }) => [id, url, image, vector].filter(Boolean).length === 1,
    "give one of [id], [url], [image] and [vector]",
  );

const changed = json(
  acknowledged.extend({ job: z.string().optional(), warnings: z.array(z.string()) }),
  "`job` changes the stored products",
);

interface Parts {
  background: Background;
  images: QueryImages;
  placeholders: Placeholders;
  submit: JobRunner["submit"];
}

export function placeholderRoutes({ background, images, placeholders, submit }: Parts): Routes {
  const { client, registry, profiles } = background;
  const routes = createRoutes();

  async function vectorOf(
    layout: Layout,
    { index, slot, min_similarity, ...example }: z.infer<typeof marking>,
  ): Promise<Float32Array> {
    const indices = example.id ? await profiles.indicesForJob(layout, index) : [];
    const mapped = [...new Set(indices.flatMap(({ slots }) => slots))];
    if (slot && !mapped.includes(slot)) {
      throw new LookalikeError(
        "invalid_request",
        `[slot] goes with [id], and is one of [${mapped}]`,
      );
    }
    const scope = { post: postWith(client), index: indices.map(({ name }) => name).join() };
    const target = {
      layout,
      space: layout.space,
      indices,
      slots: slot ? [slot] : mapped,
      filtered: false,
    };
    return queryVector(images, scope, target, [{ ...example, weight: 1 }]).catch(
      explained(`read [${example.id}]`),
    );
  }

  const backfill = (profile: string, options: object): Promise<FollowUp> =>
    followUp(
      () => submit("backfill", profile, options),
      "stored products stay as they are until their next write or a backfill",
    );

  routes.openapi(
    {
      method: "get",
      path: "/{name}/placeholders",
      summary: "List the placeholders",
      request: { params },
      responses: {
        200: json(placeholderList, "By name"),
      },
    },
    (context) => {
      const layout = registry.existing(context.req.valid("param").name);
      const all = placeholders.byName(layout);
      return context.json(
        {
          placeholders: all.map((each) => ({
            name: each.name,
            min_similarity: each.minSimilarity,
            in_use: each.space === layout.space.id,
          })),
        },
        200,
      );
    },
  );

  routes.openapi(
    {
      method: "put",
      path: "/{name}/placeholders/{placeholder}",
      summary: "Mark an image as standing for no photo, so that it matches nothing",
      request: { params: placeholderParams, body: json(marking, "The image") },
      responses: { 200: changed },
    },
    async (context) => {
      const { name, placeholder } = context.req.valid("param");
      const given = context.req.valid("json");
      const layout = registry.existing(name);
      const vector = roundedVector(await vectorOf(layout, given));
      placeholders.add(layout, { name: placeholder, vector, minSimilarity: given.min_similarity });
      return context.json(
        { acknowledged: true as const, ...(await backfill(name, { stored_only: true })) },
        200,
      );
    },
  );

  routes.openapi(
    {
      method: "delete",
      path: "/{name}/placeholders/{placeholder}",
      summary: "Make a placeholder an ordinary image again",
      request: { params: placeholderParams },
      responses: { 200: changed },
    },
    async (context) => {
      const { name, placeholder } = context.req.valid("param");
      placeholders.remove(registry.existing(name).profile.name, placeholder);
      const query = { exists: { field: `${ROOT}.error` } };
      return context.json(
        { acknowledged: true as const, ...(await backfill(name, { query })) },
        200,
      );
    },
  );

  return routes;
}
