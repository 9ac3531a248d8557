import type { Member } from "./roster.ts";

/** What a primary or a follower does after each heartbeat. */
export interface Role {
  /** Publishes, or loads what has been published. Calls never overlap. */
  step(members: Member[]): Promise<void>;
  /** The number of its snapshot, 0 with none. */
  snapshot(): number;
  /** Whether the database holds nothing that the snapshot lacks. */
  isPublished(): boolean;
  /** Why its profiles say nothing about the cluster, so that it can take no write at all. */
  unfit(): string | undefined;
}
