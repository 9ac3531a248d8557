/** Wires up this folder for a primary or a follower. */

import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { Client } from "@elastic/elasticsearch";
import type { Logger } from "pino";
import type { Registry as Metrics } from "prom-client";
import { reasonOf } from "../cluster/client.ts";
import type { Embedders } from "../embedding/embedders.ts";
import { every } from "../indexing/background/every.ts";
import { readOrMakeSealKey } from "../indexing/seal-key.ts";
import type { History } from "../metrics/history.ts";
import type { Registry } from "../profiles/registry.ts";
import { eachModel } from "../profiles/stored-shape.ts";
import type { Nodes } from "../proxy/nodes.ts";
import type { Settings } from "../settings.ts";
import type { Database } from "../store/database.ts";
import type { FactStore } from "../store/index-facts.ts";
import type { TableName } from "../store/shared-tables.ts";
import { version } from "../version.ts";
import { PATIENCE_MS, publishingChanges } from "./admin-gate.ts";
import type { Fleet } from "./fleet.ts";
import { createFollower } from "./follower.ts";
import { collectReports, createReporter } from "./latency-exchange.ts";
import { createMembership } from "./membership.ts";
import { createOverview } from "./overview.ts";
import { createPublisher } from "./publisher.ts";
import { createSharedFacts } from "./shared-facts.ts";
import { createStateIndex, outOfStep } from "./state-index.ts";
import { createTeam } from "./team.ts";
import { createToPrimary } from "./to-primary.ts";

const ROUND_EVERY_MS = 1_000;
const CHORES_EVERY_MS = 2_500;

export interface Parts {
  settings: Settings;
  database: Database;
  facts: FactStore;
  client: Client;
  nodes: Nodes;
  embedders: Embedders;
  registry: Registry;
  /** Has what is held in memory follow these tables. */
  reload(tables: TableName[]): void;
  metrics: Metrics;
  history: History;
  log: Logger;
}

export function joinFleet(roleName: "primary" | "follower", parts: Parts): Fleet {
  const { settings, database, embedders, registry, history, log } = parts;
  const { name = `${hostname()}:${settings.port}`, stateIndex, primaryUrl } = settings.fleet;
  const self = { id: randomUUID(), name, role: roleName, release: version };
  const isPrimary = roleName === "primary";
  const state = createStateIndex(parts.client, stateIndex, readOrMakeSealKey(settings));
  const facts = createSharedFacts(database, parts.facts, isPrimary);
  const role = isPrimary
    ? createPublisher({ state, database, self, log })
    : createFollower({ state, database, onLoaded: parts.reload, log });
  const readyModels = (): string[] =>
    embedders.list().flatMap((each) => (each.status().state === "ready" ? each.model.id : []));
  const membership = createMembership({ state, self, role, facts, readyModels, log });
  const team = createTeam(self, membership, facts);
  const list = createOverview(self, membership, role, parts.metrics);
  const toPrimary = primaryUrl ? createToPrimary(primaryUrl, settings.images) : undefined;

  const skipped = (error: unknown): void => log.debug(`left for later: ${reasonOf(error)}`);
  const report = createReporter(state, self);
  history.share(name, (rows) => void (isPrimary || report(rows).catch(skipped)));

  async function refuse(of: "writes" | "searches"): Promise<void> {
    const refusal = await membership.refusal(of);
    if (refusal) throw outOfStep(refusal);
  }

  /** All followers lose the state index together, and must not all leave the load balancer. */
  const hasOwnFault = (): boolean =>
    membership.refusesSnapshot() || parts.nodes.all.every((node) => node.failure());

  async function round(): Promise<void> {
    const before = role.snapshot();
    await membership.sync();
    // The primary may be waiting to hear of it.
    if (role.snapshot() !== before) await membership.sync();
    team.listen();
  }

  async function chores(): Promise<void> {
    list();
    if (membership.trouble()) return;
    await membership.prune().catch(skipped);
    await collectReports(state, history).catch(skipped);
  }

  /** Reading them copies the starter codebook, which followers must get from us and not from their release. */
  const copyStarters = () =>
    registry
      .all()
      .flatMap(eachModel)
      .map(({ space }) => space.written);

  const stopping = new AbortController();
  const loops: Promise<void>[] = [];
  return {
    team,
    facts: facts.store,
    list,
    uploads: (own) => (toPrimary ? { ...own, read: toPrimary.readUpload } : own),
    admin(adminOnly) {
      if (!toPrimary) return publishingChanges(adminOnly, membership, role);
      return (context, next) =>
        (/^\/_lookalike\/metrics\/?$/.test(context.req.path) ? adminOnly : toPrimary.forward)(
          context,
          next,
        );
    },
    async inStep({ req }, next) {
      // One that is cut off can still proxy, and a restart would only cost it its snapshot.
      if (role.unfit() || (req.param("check") === "ready" && hasOwnFault())) await refuse("writes");
      return next();
    },
    intercepting: (intercept) => async (exchange, route) => {
      if (route.kind !== "write" && route.kind !== "bulk") return intercept(exchange, route);
      // With a stale snapshot, only writes to covered indices are refused, further on.
      await refuse("writes").catch((error) => role.unfit() && Promise.reject(error));
      return membership.during(() => intercept(exchange, route));
    },
    whileCurrent:
      (find) =>
      (...given) =>
        refuse("searches").then(() => find(...given)),
    spread: (signal) => membership.agree("snapshot", PATIENCE_MS, signal).catch(skipped),
    async start() {
      if (isPrimary) {
        copyStarters();
        registry.onChange(copyStarters);
      }
      await round().catch(skipped);
      loops.push(every(ROUND_EVERY_MS, stopping.signal, () => round().catch(skipped)));
      if (isPrimary) loops.push(every(CHORES_EVERY_MS, stopping.signal, chores));
    },
    async close() {
      stopping.abort();
      toPrimary?.close();
      history.save();
      await Promise.all(loops);
      await membership.leave();
    },
  };
}
