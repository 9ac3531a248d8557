import pLimit from "p-limit";
import type { Logger } from "pino";
import { messageOf } from "../errors.ts";
import type { Coverage, Lookup } from "../profiles/coverage.ts";
import { withoutPrivateFields } from "../profiles/private-fields.ts";
import type { Exchange } from "../proxy/exchange.ts";
import { warningHeader } from "../proxy/headers.ts";
import { jsonIn, unlessMalformed } from "../proxy/json-spans.ts";
import { readBulk, type WriteItem } from "../proxy/ndjson.ts";
import type { Route } from "../proxy/routes.ts";
import { splice } from "../proxy/splice.ts";
import { documentsIn } from "./documents.ts";
import type { Enrich } from "./enrich.ts";
import { createWriteOrder } from "./write-order.ts";

type WriteRoute = Extract<Route, { kind: "write" }> | { kind: "bulk"; index?: string };

export type HandleWrite = (exchange: Exchange, route: WriteRoute) => Promise<void>;

function itemsOf(route: WriteRoute, parameters: Map<string, string>, body?: Buffer): WriteItem[] {
  const routing = parameters.get("routing");
  const requireAlias = (parameters.get("require_alias") ?? "false") !== "false";
  if (route.kind === "bulk") {
    return body ? readBulk(body, { index: route.index, routing, requireAlias }) : [];
  }
  const action = parameters.get("op_type") === "create" ? "create" : route.action;
  return [
    { action, index: route.index, id: route.id, routing, requireAlias, body: body && jsonIn(body) },
  ];
}

export function createWriteHandler(coverage: Coverage, enrich: Enrich, log: Logger): HandleWrite {
  const takeTurn = createWriteOrder();
  // One at a time, so that turns are taken in order of arrival however long a lookup takes.
  const admit = pLimit(1);

  async function lookUp(items: WriteItem[], warnings: string[]): Promise<Map<string, Lookup>> {
    const lookups = new Map<string, Lookup>();
    await pLimit(8).map(new Set(items.map(({ index }) => index)), (name) =>
      coverage.recent(name).then(
        (lookup) => lookups.set(name, lookup),
        (error) => warnings.push(messageOf(error)),
      ),
    );
    return lookups;
  }

  return async (exchange, route) => {
    const body = await exchange.jsonBody();
    const items = unlessMalformed(() => itemsOf(route, exchange.parameters(), body)) ?? [];
    const warnings: string[] = [];
    const looking = lookUp(items, warnings);

    const { covered, repeated, turn } = await admit(async () => {
      const lookups = await looking;
      const covered = items.flatMap((item) => {
        const layout = lookups.get(item.index)?.writeLayout;
        return layout ? [{ item, layout }] : [];
      });
      const documents = new Set<string>();
      const repeated = new Set<WriteItem>();
      for (const { item, layout } of covered.filter(({ item }) => item.id !== undefined)) {
        // By profile, because an alias and its index are two names for one document.
        const document = `${layout.profile.name}/${item.id}`;
        if (documents.has(document)) repeated.add(item);
        documents.add(document);
      }
      return { covered, repeated, turn: takeTurn(documents) };
    });

    try {
      await turn.ready;
      const documents = covered.flatMap(
        ({ item, layout }) => unlessMalformed(() => documentsIn(item, layout)) ?? [],
      );
      const enriched = await enrich(exchange.caller({ outlivesClient: true }), documents, repeated);
      const [warning] = [...warnings, ...enriched.warnings].map((why) => `not enriched: ${why}`);
      if (warning) log.error(warning);
      await exchange.forward({
        body: body && enriched.edits.length > 0 ? splice(body, enriched.edits) : undefined,
        // An update can be asked to return its document.
        editReply: covered.some(({ item }) => item.action === "update")
          ? withoutPrivateFields
          : undefined,
        replyHeaders: warning ? warningHeader(warning) : undefined,
        outlivesClient: true,
      });
    } finally {
      turn.release();
    }
  };
}
