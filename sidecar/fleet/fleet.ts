/** What the composition root needs to run as one of several sidecars. A single one gets the same, doing nothing. */
import type { MiddlewareHandler } from "hono";
import type { Uploads } from "../images/uploads.ts";
import { alone, type Team } from "../indexing/background/team.ts";
import type { Exchange } from "../proxy/exchange.ts";
import type { Route } from "../proxy/routes.ts";
import type { FactStore } from "../store/index-facts.ts";
import { joinFleet, type Parts } from "./join.ts";
import type { SidecarList } from "./overview.ts";

type Intercept = (exchange: Exchange, route: Route) => Promise<void>;

export interface Fleet {
  team: Team;
  facts: FactStore;
  uploads(own: Uploads): Uploads;
  /** In place of the check of the admin token. */
  admin(adminOnly: MiddlewareHandler): MiddlewareHandler;
  /** For the health checks. */
  inStep?: MiddlewareHandler;
  /** Refuses writes while it has no profiles to go by, and keeps track of those in flight. */
  intercepting(intercept: Intercept): Intercept;
  /** For the first step of a search by photo, which a stale snapshot could get wrong. */
  whileCurrent<Given extends unknown[], Found>(
    find: (...given: Given) => Promise<Found>,
  ): (...given: Given) => Promise<Found>;
  /** Waits a while for the others to have the latest changes. Never rejects. */
  spread(signal: AbortSignal): Promise<unknown>;
  list(): SidecarList;
  /** Has one try at publishing or loading, before any request is taken. */
  start(): Promise<void>;
  close(): Promise<void>;
}

export function createFleet(parts: Parts): Fleet {
  const { role } = parts.settings.fleet;
  if (role !== "single") return joinFleet(role, parts);
  const same = <T>(given: T): T => given;
  const nothing = async (): Promise<void> => {};
  return {
    team: alone,
    facts: parts.facts,
    uploads: same,
    admin: same,
    intercepting: same,
    whileCurrent: same,
    spread: nothing,
    list: () => ({ snapshot: 0, sidecars: [] }),
    start: nothing,
    close: nothing,
  };
}
