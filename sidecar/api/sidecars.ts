import { type SidecarList, sidecarList } from "../fleet/overview.ts";
import { createRoutes, json, type Routes } from "./routing.ts";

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
