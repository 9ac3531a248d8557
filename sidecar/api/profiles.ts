import { z } from "@hono/zod-openapi";
import { profileSummary } from "../changes/summaries.ts";
import { explained } from "../cluster/client.ts";
import { supportedEngine } from "../cluster/engine.ts";
import type { Background } from "../indexing/background/background.ts";
import { countStates } from "../indexing/background/states.ts";
import { type Profile, profileDefinition, profileName } from "../profiles/profile.ts";
import { sortedTemplate } from "../profiles/template.ts";
import { templateWithoutSecrets } from "../secrets.ts";
import { versionings } from "../store/schema.ts";
import { countTags } from "../tagging/tag-counts.ts";
import type { Tagging } from "../tagging/tagging.ts";
import { acknowledged, createRoutes, json, type Role, type Routes } from "./routing.ts";

const params = z.object({ name: profileName });

const indexStatus = z.object({
  index: z.string(),
  aliases: z.array(z.string()).describe("And its data stream."),
  ready: z.int(),
  pending: z.int(),
  failed: z.int(),
  other: z.int().describe("With no image, or not enriched yet."),
  commonest_errors: z.array(z.object({ error: z.string(), count: z.int() })),
  tagged: z.int().describe("With a color tag."),
  colors: z.array(z.object({ color: z.string(), count: z.int() })).describe("The commonest tags."),
  versioning: z.enum(versionings).nullable(),
  refusal: z.string().optional().describe("Why nothing is written to it in the background."),
});

export type IndexStatus = z.infer<typeof indexStatus>;

function viewOf(profile: Profile, role: Role): Profile {
  const { url_template: template } = profile;
  if (role === "admin" || !template) return profile;
  return { ...profile, url_template: templateWithoutSecrets(template) };
}

export function profileRoutes(background: Background, tagging: Tagging): Routes {
  const { client, registry, coverage, profiles: admin, facts } = background;
  const routes = createRoutes();

  routes.openapi(
    {
      method: "get",
      path: "/",
      summary: "List the profiles, or the one that covers writes to an index",
      request: { query: z.object({ index: z.string().min(1).optional() }) },
      responses: { 200: json(z.object({ profiles: z.array(profileDefinition) }), "Profiles") },
    },
    async (context) => {
      const { index } = context.req.valid("query");
      const layouts = index ? [(await coverage.current(index)).writeLayout] : registry.all();
      const views = layouts.flatMap((each) => (each ? viewOf(each.profile, context.var.role) : []));
      return context.json({ profiles: views }, 200);
    },
  );

  routes.openapi(
    {
      method: "get",
      path: "/{name}",
      summary: "Read a profile",
      request: { params },
      responses: { 200: json(profileDefinition, "The profile") },
    },
    (context) => {
      const { profile } = registry.existing(context.req.valid("param").name);
      return context.json(viewOf(profile, context.var.role), 200);
    },
  );

  routes.openapi(
    {
      method: "get",
      path: "/{name}/status",
      summary: "Count the documents of each covered index by their state",
      request: { params },
      responses: {
        200: json(z.object({ indices: z.array(indexStatus) }), "As of the last refresh"),
      },
    },
    async (context) => {
      const layout = registry.existing(context.req.valid("param").name);
      const counting = (await admin.indicesOf(layout)).map(async (index) => ({
        index: index.name,
        aliases: index.names.filter((name) => name !== index.name),
        ...(await countStates(client, [{ index }])),
        ...(await countTags(client, index)),
        versioning: facts.get(index.uuid).versioning,
        refusal: background.versionings.safetyOf(index).refusal,
      }));
      return context.json(
        { indices: await Promise.all(counting).catch(explained("count the products")) },
        200,
      );
    },
  );

  routes.openapi(
    {
      method: "get",
      path: "/{name}/template",
      summary: "Get a component template that sorts new indices by cell, for faster searches",
      request: { params },
      responses: {
        200: json(
          z.object({ template: z.object({ settings: z.any(), mappings: z.any() }) }),
          "The body for PUT /_component_template/{name}",
        ),
      },
    },
    async (context) => {
      const layout = registry.existing(context.req.valid("param").name);
      return context.json({ template: sortedTemplate(layout, await supportedEngine(client)) }, 200);
    },
  );

  routes.openapi(
    {
      method: "delete",
      path: "/{name}/versioning",
      summary: "Forget how the application versions its writes, once it has changed that",
      request: { params },
      responses: { 200: json(acknowledged, "Forgotten") },
    },
    async (context) => {
      const layout = registry.existing(context.req.valid("param").name);
      for (const { uuid } of await admin.indicesOf(layout))
        facts.update(uuid, { versioning: null });
      return context.json({ acknowledged: true as const }, 200);
    },
  );

  routes.openapi(
    {
      method: "put",
      path: "/{name}",
      summary: "Make or replace a profile",
      request: { params, body: json(profileDefinition, "What to enrich") },
      responses: {
        200: json(
          acknowledged.extend({
            covers: z.array(z.string()),
            warnings: z.array(z.string()),
            retag_job: z.string().optional(),
          }),
          "The indices that it covers now",
        ),
      },
    },
    async (context) => {
      const { name } = context.req.valid("param");
      const before = registry.get(name)?.profile;
      const { covers, warnings } = await admin.put({ ...context.req.valid("json"), name });
      const layout = registry.existing(name);
      const { profile } = layout;
      const summary = profileSummary(before, profile);
      context.set("change", summary ? { profile: profile.name, summary } : null);
      const changed = profile.images && before?.color_threshold !== profile.color_threshold;
      const retagging = changed ? await tagging.retag(layout) : undefined;
      warnings.push(...(retagging?.warnings ?? []));
      return context.json({ acknowledged: true as const, covers, ...retagging, warnings }, 200);
    },
  );

  routes.openapi(
    {
      method: "delete",
      path: "/{name}",
      summary: "Delete a profile, and all that was trained or corrected for it",
      description:
        "Its jobs are cancelled. Its trained models, outfits, codebooks, color corrections, placeholders and reports cannot be brought back. Documents keep what was added to them.",
      request: { params },
      responses: { 200: json(acknowledged, "Deleted") },
    },
    (context) => {
      admin.remove(registry.existing(context.req.valid("param").name).profile.name);
      return context.json({ acknowledged: true as const }, 200);
    },
  );

  return routes;
}
