/**
 * One sidecar's rounds: write a heartbeat, then publish or load. A follower beats before it reads the
 * head, and the primary reads the heartbeats after it has written one. So a follower that the primary
 * does not wait for has either the new snapshot or no lease.
 */

import { setTimeout } from "node:timers/promises";
import pLimit from "p-limit";
import type { Logger } from "pino";
import { ZodError } from "zod";
import { clusterError, isClientError, statusOf } from "../cluster/client.ts";
import { invalidRequest, type LookalikeError, messageOf } from "../errors.ts";
import type { Role } from "./role.ts";
import { createRoster, type Entry, LEASE_MS, type Member } from "./roster.ts";
import type { SharedFacts } from "./shared-facts.ts";
import { outOfStep, type StateIndex } from "./state-index.ts";

const POLL_MS = 200;

export interface Membership {
  members(): Member[];
  /** A whole round that begins after the call. Rejects with `out_of_step`. */
  sync(): Promise<void>;
  /** Why the last round failed. */
  trouble(): string | undefined;
  /** Whether that was its own refusal of the head or the snapshot, which the cluster did serve. */
  refusesSnapshot(): boolean;
  /** Why it must not do this now. Searches need only the head, and so outlast a read-only cluster. */
  refusal(of: "writes" | "searches"): Promise<string | undefined>;
  /** Until `work` ends, this sidecar counts as writing under its present snapshot. */
  during<T>(work: () => Promise<T>): Promise<T>;
  /** Publishes, and waits until every live member has that snapshot, or writes under no older one. */
  agree(on: "snapshot" | "writing", withinMs: number, signal?: AbortSignal): Promise<void>;
  announce(): void;
  /** Removes dead members whose knowledge is safe. */
  prune(): Promise<void>;
  leave(): Promise<void>;
}

interface Parts {
  state: StateIndex;
  self: Pick<Member, "id" | "name" | "role" | "release">;
  role: Role;
  facts: SharedFacts;
  readyModels(): string[];
  log: Logger;
}

export function createMembership(parts: Parts): Membership {
  const { state, self, role, facts, log } = parts;
  const roster = createRoster(state, self.id);
  const inFlight = new Set<{ under: number }>();
  const leasedUntil = { writes: 0, searches: 0 };
  const inTurn = pLimit(1);
  let next: Promise<void> | undefined;
  let trouble: string | undefined;
  let refusesSnapshot = false;
  let announced = 0;
  let stopped = false;

  const isLeased = (of: keyof typeof leasedUntil): boolean =>
    self.role === "primary" || performance.now() < leasedUntil[of];

  /** Resolves to whether it has asked the others to wait for this sidecar. */
  async function beat(): Promise<boolean> {
    const { learnt, sent } = facts.toTell(role.isPublished());
    const snapshot = role.snapshot();
    // A follower is waited for as long as its lease lets it write.
    const isOut = self.role === "primary" || !isLeased("writes");
    const entry: Omit<Entry, "beat"> = {
      name: self.name,
      role: self.role,
      release: self.release,
      stopped,
      snapshot,
      writing: [...inFlight].reduce((oldest, { under }) => Math.min(oldest, under), snapshot),
      problem: (isOut && trouble) || null,
      models: parts.readyModels(),
      learnt,
      announced,
    };
    await roster.beat(entry).catch(async (error) => {
      if (statusOf(error) !== 404) throw error;
      if (self.role === "follower") throw outOfStep(`no primary has made [${state.name}]`);
      await state.create();
      await roster.beat(entry);
    });
    sent();
    try {
      facts.hear(roster.members().flatMap(({ id, learnt }) => (id === self.id ? [] : learnt)));
    } catch (error) {
      log.warn({ err: error }, "the versioning of an index could not be stored");
    }
    return entry.problem === null;
  }

  function explain(error: unknown): string {
    if (isClientError(error)) return clusterError(`use [${state.name}]`, error).message;
    if (!(error instanceof ZodError)) return messageOf(error);
    return `the snapshot in [${state.name}] is not valid: ${invalidRequest(error).message}`;
  }

  async function round(): Promise<void> {
    next = undefined;
    const until = performance.now() + LEASE_MS;
    const beating = beat();
    try {
      await beating.catch((error) => {
        if (self.role === "primary") throw error;
      });
      await role.step(roster.members());
      leasedUntil.searches = until;
      const isAwaited = await beating;
      if (trouble) log.info("in step with the other sidecars");
      trouble = undefined;
      refusesSnapshot = false;
      if (isAwaited) {
        leasedUntil.writes = until;
        return;
      }
    } catch (error) {
      const reason = explain(error);
      if (reason !== trouble) log.error(`out of step with the other sidecars: ${reason}`);
      trouble = reason;
      const isShared = isClientError(error) || (error as LookalikeError).code === "out_of_step";
      refusesSnapshot = !isShared;
      throw outOfStep(reason, error);
    }
    // That heartbeat still told of the trouble, so the primary could move on without us.
    return round();
  }
  const sync = (): Promise<void> => (next ??= inTurn(round));

  return {
    members: roster.members,
    sync,
    trouble: () => trouble,
    refusesSnapshot: () => refusesSnapshot,
    announce: () => void announced++,
    async refusal(of) {
      // A process that has been paused needs only a round. Where rounds fail, nobody waits for one.
      if (!isLeased(of) && !trouble) await sync().catch(() => {});
      const unfit = role.unfit();
      if (unfit) return trouble && trouble !== unfit ? `${unfit}: ${trouble}` : unfit;
      if (isLeased(of)) return undefined;
      return `this follower cannot tell whether its snapshot is current: ${trouble ?? "the cluster is too slow"}`;
    },
    during(work) {
      const write = { under: role.snapshot() };
      inFlight.add(write);
      return work().finally(() => inFlight.delete(write));
    },
    async agree(on, withinMs, signal) {
      const ends = performance.now() + withinMs;
      await sync();
      const wanted = role.snapshot();
      for (;;) {
        await sync();
        const behind = roster
          .members()
          .filter((member) => member.alive && !member.problem && member[on] < wanted);
        if (behind.length === 0) return;
        if (performance.now() > ends) {
          const names = behind.map(({ name }) => name).join(", ");
          throw outOfStep(`snapshot ${wanted} has not yet been taken up by ${names}`);
        }
        await setTimeout(POLL_MS, undefined, { signal });
      }
    },
    prune: () =>
      inTurn(async () => {
        if (trouble || !role.isPublished()) return;
        const dead = roster
          .members()
          .filter(({ alive, learnt }) => !alive && facts.unstored(learnt).length === 0);
        if (dead.length > 0) await roster.remove(dead.map(({ id }) => id));
      }),
    async leave() {
      // What changed last is published first, and a cluster that is away does not hold up the stop.
      if (!trouble) await sync().catch(() => {});
      stopped = true;
      if (roster.members().length > 0) await inTurn(beat).catch(() => {});
    },
  };
}
