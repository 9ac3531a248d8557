import { setFlagsFromString } from "node:v8";
import pLimit from "p-limit";
import type { Logger } from "pino";
import { LookalikeError, messageOf } from "../errors.ts";
import { type Coverage, withoutDateMath } from "../profiles/coverage.ts";
import { withoutPrivateFields } from "../profiles/private-fields.ts";
import type { Registry } from "../profiles/registry.ts";
import { waitingIn } from "../profiles/stored-shape.ts";
import { ClusterRefusal } from "../proxy/caller.ts";
import type { Changes, Exchange } from "../proxy/exchange.ts";
import { warningHeader } from "../proxy/headers.ts";
import { passMalformed } from "../proxy/json-spans.ts";
import type { WriteItem } from "../proxy/ndjson.ts";
import { MAX_WAIT_SECONDS } from "../settings.ts";
import { createAllowance, type Share } from "./allowance.ts";
import { DocumentSet, hashOf } from "./document-set.ts";
import type { Draft } from "./drafts.ts";
import type { Destination, Enrich, Write } from "./enrich.ts";
import { Fitting } from "./fitting.ts";
import { eachInTurns } from "./in-turns.ts";
import { type RequestItems, readItems, type WriteRoute } from "./items.ts";
import { documentKey, type Turn, type WriteOrder } from "./write-order.ts";

export type HandleWrite = (exchange: Exchange, route: WriteRoute) => Promise<void>;

interface Parts {
  coverage: Coverage;
  registry: Registry;
  order: WriteOrder;
  enrich: Enrich;
  /** The largest request that the cluster takes. */
  sizeLimit: () => Promise<number>;
  /** Hears of each profile that has been given pending documents. */
  onPending: (profile: string) => void;
  waitMs: number;
  log: Logger;
}

/** A document with no marker would never be finished, so its client is asked to send it again. */
const isWorthRetrying = (error: unknown): boolean =>
  error instanceof LookalikeError &&
  error.passing &&
  ["overloaded", "out_of_step", "cluster_unavailable"].includes(error.code);

interface Admission {
  turn: Turn;
  firstUpdates: Set<WriteItem>;
}

function waitAskedFor({ request }: Exchange): number | undefined {
  const asked = request.headers["lookalike-wait"];
  if (asked === undefined) return undefined;
  if (/^\d+(\.\d+)?$/.test(`${asked}`) && Number(asked) <= MAX_WAIT_SECONDS)
    return Number(asked) * 1000;
  throw new LookalikeError(
    "invalid_request",
    `the Lookalike-Wait header takes seconds, from 0 to ${MAX_WAIT_SECONDS}`,
  );
}

export function createWriteHandler(parts: Parts): HandleWrite {
  const { coverage, order, enrich, sizeLimit, onPending, waitMs, log } = parts;
  // Seeing a bulk's first items kept, V8 would put its million others straight into the old
  // generation, where their garbage takes more memory than the bulk does.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // One at a time, so that turns are taken in order of arrival however long a lookup takes.
  const admit = pLimit(1);
  const withAllowance = createAllowance();

  async function coveredDestinations(
    all: RequestItems | undefined,
    warnings: string[],
  ): Promise<Destination[]> {
    const destinations = await pLimit(8).map(all?.byName ?? [], async ([name, items]) => {
      const lookup = await coverage.recent(name).catch((error) => {
        if (isWorthRetrying(error) && parts.registry.naming([withoutDateMath(name)])) throw error;
        return void warnings.push(messageOf(error));
      });
      return lookup?.writeLayout
        ? [{ name, layout: lookup.writeLayout, index: lookup.writeIndex, items }]
        : [];
    });
    return destinations.flat();
  }

  async function takeTurn(kept: WriteItem[], destinations: Destination[]): Promise<Admission> {
    const indices = new Map(destinations.map(({ name, index }) => [name, index?.name ?? name]));
    const documents = new DocumentSet(
      destinations.reduce((sum, { items }) => sum + items.count, 0),
    );
    const firstUpdates = new Set<WriteItem>();
    function isFirst({ index: name, id }: WriteItem): boolean {
      const index = indices.get(name);
      return (
        index !== undefined && id !== undefined && documents.add(hashOf(documentKey(index, id)))
      );
    }
    await eachInTurns(
      kept,
      (item) => isFirst(item) && item.action === "update" && firstUpdates.add(item),
    );
    for (const { items } of destinations) await eachInTurns(items.unkept(), isFirst);
    return { turn: order.take(documents), firstUpdates };
  }

  /** The shop's write goes ahead whatever its images do. */
  async function enriched(
    body: Buffer,
    write: Write,
    destinations: Destination[],
    warnings: string[],
  ): Promise<Buffer | undefined> {
    const drafting = destinations.map((destination) =>
      enrich(write, destination).catch((error): Draft[] => {
        // The cluster refuses the write too, if the caller is the cause.
        if (error instanceof ClusterRefusal && error.status < 429) return [];
        if (!(error instanceof LookalikeError) || isWorthRetrying(error)) throw error;
        warnings.push(error.message);
        return [];
      }),
    );
    const drafts = (await Promise.all(drafting)).flat();
    const { fitting } = write;
    await fitting.fit(drafts);
    const { edits, lightened, unmarked } = fitting;
    if (unmarked > 0)
      warnings.push(`${unmarked} documents, as the request is at the cluster's size limit`);
    const pending = drafts.filter(({ added }) => added?.state === "pending" || waitingIn(added));
    const behind = lightened ? destinations : pending.map(({ document }) => document);
    for (const profile of new Set(behind.map(({ layout }) => layout.profile.name)))
      onPending(profile);
    return edits.isEmpty ? undefined : edits.applyTo(body);
  }

  function forward(exchange: Exchange, [reason]: string[], changes: Changes): Promise<void> {
    const warning = reason && `not enriched: ${reason}`;
    if (warning) log.error(warning);
    const replyHeaders = warning ? warningHeader(warning) : undefined;
    return exchange.forward({ ...changes, replyHeaders, outlivesClient: true });
  }

  async function handle(exchange: Exchange, route: WriteRoute, share: Share): Promise<void> {
    await exchange.holdBody();
    const body = await exchange.jsonBody();
    const deadline = new AbortController();
    const patienceMs = waitAskedFor(exchange) ?? waitMs;
    const arrived = performance.now();
    const warnings: string[] = [];
    const reading = readItems(route, exchange.parameters(), body, share).catch(passMalformed);
    const looking = reading.then((items) =>
      exchange.timer.during("cluster", coveredDestinations(items, warnings)),
    );
    const admitted = admit(async () => {
      const destinations = await looking;
      return destinations.length > 0
        ? takeTurn((await reading)?.kept ?? [], destinations)
        : undefined;
    });
    // `looking` reports the same failure, just below.
    admitted.catch(() => {});
    const destinations = await looking;
    // A write that no profile covers has no turn to wait for.
    if (destinations.length === 0) return forward(exchange, warnings, {});
    exchange.timer.kind = "write";
    const { turn, firstUpdates } = (await exchange.timer.during("queue", admitted)) as Admission;
    const timer = setTimeout(
      () => deadline.abort(),
      Math.max(0, arrived + patienceMs - performance.now()),
    );
    try {
      await exchange.timer.during("queue", turn.ready);
      const room = (await exchange.timer.during("cluster", sizeLimit())) - (body?.length ?? 0);
      const caller = exchange.caller({ outlivesClient: true });
      const write = {
        caller,
        share,
        firstUpdates,
        deadline: deadline.signal,
        room,
        growth: { bytes: 0 },
        kept: { images: 0, urlBytes: 0 },
        fitting: new Fitting(room),
      };
      const edited = await enriched(body ?? Buffer.alloc(0), write, destinations, warnings);
      if (!edited) exchange.timer.kind = "passed_through";
      const editReply = (await reading)?.returnsSource ? withoutPrivateFields : undefined;
      await forward(exchange, warnings, { body: edited, editReply });
    } catch (error) {
      // The other destinations of a write that is refused need no more images.
      deadline.abort();
      throw error;
    } finally {
      clearTimeout(timer);
      turn.release();
    }
  }

  return (exchange, route) => withAllowance((share) => handle(exchange, route, share));
}
