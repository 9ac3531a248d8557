import type { Logger } from "pino";
import { messageOf } from "./errors.ts";
import { prepareReindex } from "./indexing/reindex.ts";
import type { HandleWrite } from "./indexing/writes.ts";
import type { ProfileAdmin } from "./profiles/admin.ts";
import type { Coverage } from "./profiles/coverage.ts";
import type { Registry } from "./profiles/registry.ts";
import type { Exchange } from "./proxy/exchange.ts";
import type { Route } from "./proxy/routes.ts";
import { addressReached, publishing } from "./proxy/sniffing.ts";
import type { Traffic } from "./proxy/traffic.ts";
import { refuseClause } from "./search/barred.ts";
import type { HandleMultiSearch } from "./search/multi-search.ts";
import type { ReplyEditor } from "./search/replies.ts";
import type { HandleSearch } from "./search/searches.ts";

interface Parts {
  registry: Registry;
  coverage: Coverage;
  profiles: ProfileAdmin;
  traffic: Traffic;
  write: HandleWrite;
  search: HandleSearch;
  multiSearch: HandleMultiSearch;
  replyEditor: ReplyEditor;
  /** Given to sniffing clients in place of the address that they came by. */
  publishAddress?: string;
  log: Logger;
}

/** Hands each request for the cluster to the feature that has a part in it. */
export function createInterceptor(
  parts: Parts,
): (exchange: Exchange, route: Route) => Promise<void> {
  const { registry, coverage, profiles, log } = parts;

  async function changeTopology(exchange: Exchange, created: string | undefined): Promise<void> {
    const reply = await exchange.send({});
    // Before the client hears of the change, since its next request may depend on it.
    coverage.forget();
    if (created !== undefined && reply.statusCode === 200) {
      await exchange.timer
        .during("cluster", profiles.mapCreated(created))
        .catch((error) => log.error(messageOf(error)));
    }
    await exchange.relay(reply, {});
  }

  return async (exchange, route) => {
    const { kind } = route;
    // Health checks and the like are no reason for background work to slow down.
    if (kind !== "other" && kind !== "nodes") parts.traffic.note();
    if ("barred" in route && route.barred) await refuseClause(exchange, route.barred);
    if (kind === "reindex" && registry.all().length > 0) {
      const body = await exchange.jsonBody();
      // Whatever is wrong with the request, the cluster says so itself.
      await prepareReindex(parts, exchange, body).catch((error) => log.error(messageOf(error)));
    }
    switch (kind) {
      case "search":
      case "count":
      case "explain":
      case "reindex":
      case "rank_eval":
        return parts.search(exchange, { kind, index: route.index });
      case "msearch":
        return parts.multiSearch(exchange, route.index);
      case "nodes": {
        const address = parts.publishAddress ?? addressReached(exchange.request);
        return exchange.forward({ editReply: (reply) => publishing(address, reply) });
      }
    }
    if (registry.all().length === 0) return exchange.forward();
    if (kind === "write") return parts.write(exchange, route);
    if (kind === "bulk") return parts.write(exchange, { kind, index: route.index });
    if (kind === "read")
      return exchange.forward({ editReply: await parts.replyEditor(route.index, exchange.timer) });
    if (kind === "topology") return changeTopology(exchange, route.index);
    return exchange.forward();
  };
}
