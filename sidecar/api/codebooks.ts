import { z } from "@hono/zod-openapi";
import type { Parts } from "../audits/parts.ts";
import { type Shelf, shelfOf } from "../codebooks/shelf.ts";
import { codebookView, viewOf } from "../codebooks/view.ts";
import { LookalikeError } from "../errors.ts";
import type { Layout } from "../profiles/stored-shape.ts";
import {
  type CodebookFile,
  formatCodebookFile,
  parseCodebookFile,
} from "../tokens/codebook-file.ts";
import {
  acknowledged,
  createRoutes,
  json,
  profileParams as params,
  type Routes,
} from "./routing.ts";

export const codebookParams = params.extend({
  id: z.coerce.number("expected a codebook's id, which is a number").int(),
});
const file = { description: "A codebook file", content: { "*/*": { schema: {} } } };

function checkFits({ model, codebook }: CodebookFile, { profile, space }: Layout): void {
  const mismatch =
    codebook.dims !== space.dims
      ? [`${codebook.dims} dimensions`, space.dims]
      : model !== space.id && [`the model [${model}]`, `[${space.id}]`];
  if (!mismatch) return;
  const reason = `the codebook is for vectors of ${mismatch[0]}, but those of [${profile.name}] are of ${mismatch[1]}`;
  throw new LookalikeError("invalid_codebook", reason);
}

export function codebookRoutes({ background: { registry }, shelves }: Parts): Routes {
  const routes = createRoutes();
  const shelfFor = ({ name }: { name: string }): Shelf => shelfOf(shelves, registry.existing(name));

  routes.openapi(
    {
      method: "get",
      path: "/{name}/codebooks",
      summary: "List the profile's codebooks",
      request: { params },
      responses: { 200: json(z.object({ codebooks: z.array(codebookView) }), "Newest first") },
    },
    (context) =>
      context.json({ codebooks: shelfFor(context.req.valid("param")).list().map(viewOf) }, 200),
  );

  routes.openapi(
    {
      method: "post",
      path: "/{name}/codebooks",
      summary: "Import a codebook. The write_codebook job then puts it to use",
      request: { params, body: file },
      responses: { 200: json(codebookView, "Stored") },
    },
    async (context) => {
      const layout = registry.existing(context.req.valid("param").name);
      const imported = parseCodebookFile(new TextDecoder().decode(await context.req.arrayBuffer()));
      checkFits(imported, layout);
      return context.json(viewOf(shelfOf(shelves, layout).add(imported)), 200);
    },
  );

  routes.openapi(
    {
      method: "get",
      path: "/{name}/codebooks/{id}/file",
      summary: "Export a codebook",
      request: { params: codebookParams },
      responses: { 200: { description: file.description } },
    },
    (context) => {
      const { id, name } = context.req.valid("param");
      const shelf = shelfFor({ name });
      const { space: model, provenance, trainingError } = shelf.get(id);
      const about = { model, provenance, trainingError: trainingError ?? undefined };
      return context.body(formatCodebookFile({ ...about, codebook: shelf.load(id) }), 200, {
        "Content-Type": "application/json",
        "Content-Disposition": `attachment; filename="codebook-${id}.json"`,
      });
    },
  );

  routes.openapi(
    {
      method: "post",
      path: "/{name}/codebooks/rollback",
      summary: "Switch back at once to the codebook that was active before, and to its plan",
      request: { params },
      responses: { 200: json(codebookView, "Now active") },
    },
    (context) => context.json(viewOf(shelfFor(context.req.valid("param")).rollBack()), 200),
  );

  routes.openapi(
    {
      method: "delete",
      path: "/{name}/codebooks/{id}",
      summary: "Delete a codebook whose tokens are not written",
      request: { params: codebookParams },
      responses: { 200: json(acknowledged, "Deleted") },
    },
    (context) => {
      const { id, name } = context.req.valid("param");
      shelfFor({ name }).remove(id);
      return context.json({ acknowledged: true as const }, 200);
    },
  );

  return routes;
}
