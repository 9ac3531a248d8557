import type { IncomingMessage, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { z } from "@hono/zod-openapi";
import type { MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Logger } from "pino";
import type { ChangeLog } from "../changes/change-log.ts";
import { LookalikeError } from "../errors.ts";
import { DEGRADABLE, type Health } from "../health.ts";
import type { RunningModels } from "../models/running.ts";
import { failureOf } from "../proxy/failures.ts";
import { webHeaders } from "../proxy/web-headers.ts";
import { MAX_OUTFIT_BYTES } from "../recommending/outfits/train-job.ts";
import { version } from "../version.ts";
import { CONSOLE_PATH, consoleRoutes } from "./console.ts";
import { modelStatus, modelStatusOf } from "./model-status.ts";
import { recordChanges } from "./record-changes.ts";
import { createRoutes, json, limitBody, type Routes } from "./routing.ts";

const MAX_ADMIN_BODY_BYTES = 1024 * 1024;
/** The largest codebook, in base64. */
const MAX_CODEBOOK_BYTES = 48 * 1024 * 1024;

const LARGER_BODIES: [RegExp, number][] = [
  [/^\/_lookalike\/profiles\/[^/]+\/codebooks\/?$/, MAX_CODEBOOK_BYTES],
  [/^\/_lookalike\/(jobs|profiles\/[^/]+\/outfits\/upload)\/?$/, MAX_OUTFIT_BYTES],
];

const limitAdminBody: MiddlewareHandler = (context, next) => {
  const larger = LARGER_BODIES.find(([path]) => path.test(context.req.path));
  return limitBody(larger?.[1] ?? MAX_ADMIN_BODY_BYTES)(context, next);
};

const health = z.object({
  status: z.literal("ok"),
  version: z.string(),
  degraded: z.array(z.object({ part: z.enum(DEGRADABLE), reason: z.string() })),
  model: modelStatus.describe("One that serves searches."),
  models: z.array(modelStatus).describe("All that profiles use."),
});

const readiness = z.object({ ready: z.boolean() });

interface Parts {
  adminOnly: MiddlewareHandler;
  /** By the path that they serve under `/_lookalike/`. They need the admin token, but for what access.ts lists. */
  admin: Record<string, Routes>;
  images: Routes;
  /** Those under an index, which take the caller's own credentials. */
  ofIndices: Routes[];
  /** Fails the checks of a sidecar that is out of step with the others. */
  inStep?: MiddlewareHandler;
  changes: ChangeLog;
  running: RunningModels;
  health: Health;
  log: Logger;
}

function responseTo(thrown: unknown, log: Logger): Response {
  const error =
    thrown instanceof HTTPException
      ? new LookalikeError("invalid_request", thrown.message)
      : thrown;
  const { status, headers, body } = failureOf(error, log);
  return new Response(new Uint8Array(body), { status, headers: webHeaders(headers) });
}

/** Everything under `_lookalike`. */
export function createApi(
  parts: Parts,
): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  const { adminOnly, running, log } = parts;
  const app = createRoutes();
  app.onError((error) => responseTo(error, log));
  app.notFound(({ req }) => {
    const reason = `there is no route ${req.method} ${req.path}; see /_lookalike/openapi.json`;
    return responseTo(new LookalikeError("not_found", reason), log);
  });
  app.use((context, next) => {
    // Elasticsearch's clients refuse any reply without it.
    context.header("X-Elastic-Product", "Elasticsearch");
    return next();
  });
  if (parts.inStep) app.get("/_lookalike/:check{health|ready}", parts.inStep);

  app.openapi(
    {
      method: "get",
      path: "/_lookalike/health",
      summary: "200 while the sidecar can proxy, whatever the models' states",
      security: [],
      responses: { 200: json(health, "Serving") },
    },
    (context) => {
      const [model, models] = [modelStatusOf(running.main()), running.inUse().map(modelStatusOf)];
      const degraded = parts.health.degraded();
      return context.json({ status: "ok" as const, version, degraded, model, models }, 200);
    },
  );
  app.openapi(
    {
      method: "get",
      path: "/_lookalike/ready",
      summary: "Whether a load balancer should send requests here",
      security: [],
      responses: { 200: json(readiness, "Serving"), 503: json(readiness, "Stopping") },
    },
    (context) =>
      parts.health.isStopping()
        ? context.json({ ready: false }, 503)
        : context.json({ ready: true }, 200),
  );
  for (const [path, routes] of Object.entries(parts.admin)) {
    app.use(`/_lookalike/${path}/*`, adminOnly, limitAdminBody, recordChanges(parts.changes));
    app.route(`/_lookalike/${path}`, routes);
  }
  app.route("/_lookalike/images", parts.images);
  app.route(CONSOLE_PATH, consoleRoutes());
  for (const routes of parts.ofIndices) app.route("/", routes);

  app.openAPIRegistry.registerComponent("securitySchemes", "admin", {
    type: "http",
    scheme: "bearer",
  });
  app.doc31("/_lookalike/openapi.json", {
    openapi: "3.1.0",
    info: { title: "Lookalike", version },
    security: [{ admin: [] }],
  });
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}
