import { z } from "@hono/zod-openapi";
import { createRoutes, json, type Routes } from "./routing.ts";

const sidecarList = z.object({
  snapshot: z.int().describe("The number of the latest one. 0 for a single sidecar."),
  sidecars: z
    .array(
      z.object({
        name: z.string(),
        role: z.enum(["primary", "follower"]),
        release: z.string(),
        alive: z.boolean(),
        snapshot: z.int().describe("0 with none."),
        problem: z.string().nullable().describe("Why it is out of step."),
        models: z.array(z.string()).describe("The ids of those that are ready."),
      }),
    )
    .describe("By name, with those that have gone in the last day. Empty for a single sidecar."),
});
export type SidecarList = z.infer<typeof sidecarList>;

export const sidecarRoutes = (list: () => SidecarList): Routes =>
  createRoutes().openapi(
    {
      method: "get",
      path: "/",
      summary: "The primary and its followers",
      responses: { 200: json(sidecarList, "As the primary sees them") },
    },
    (context) => context.json(sidecarList.parse(list()), 200),
  );
