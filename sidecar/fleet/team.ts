import type { Team } from "../indexing/background/team.ts";
import type { Membership } from "./membership.ts";
import type { Member } from "./roster.ts";
import type { SharedFacts } from "./shared-facts.ts";
import { digestOf } from "./snapshot.ts";
import { outOfStep } from "./state-index.ts";

/** A job tries again after this, for as long as it would wait for the cluster. */
const AGREE_WITHIN_MS = 60_000;

/** By rendezvous hashing: when a member comes or goes, only its own documents change hands. */
export function ownerOf(document: string, members: string[]): string | undefined {
  const drawn = members.map((member) => `${digestOf(`${member} ${document}`)}${member}`);
  return drawn.sort()[0]?.slice(64);
}

export function createTeam(
  self: Pick<Member, "id" | "role">,
  membership: Membership,
  facts: SharedFacts,
): Team & { listen(): void } {
  const serving = (): Member[] =>
    membership.members().filter(({ alive, problem }) => alive && !problem);
  const listeners: (() => void)[] = [];
  let heard = "";

  return {
    role: self.role,
    takes({ profile, space }, id) {
      const able = serving().filter(({ models }) => !profile.images || models.includes(space.id));
      const ids = able.map((member) => member.id);
      return (ownerOf(id, ids) ?? self.id) === self.id;
    },
    lacking: (modelId) =>
      serving().flatMap(({ name, models }) => (models.includes(modelId) ? [] : name)),
    announce: membership.announce,
    onAnnounced: (listener) => void listeners.push(listener),
    /** A member that has died counts too, as it may have left documents that it never announced. */
    listen() {
      const others = serving().filter(({ id }) => id !== self.id);
      const news = `${others.map(({ id, announced }) => [id, announced]).sort()}`;
      if (news !== heard) for (const listener of listeners) listener();
      heard = news;
    },
    async clearWrite() {
      const refusal = await membership.refusal("writes");
      if (refusal) throw outOfStep(refusal);
      if (!facts.isUrgent() && (!facts.hasNews() || membership.trouble())) return;
      await membership.sync().catch((error) => {
        // Only the heartbeat had to get through.
        if (facts.isUrgent()) throw error;
      });
    },
    confirm: membership.sync,
    during: membership.during,
    agreed: (signal) => membership.agree("writing", AGREE_WITHIN_MS, signal),
  };
}
