/** The members as people and Prometheus see them. */

import { LRUCache } from "lru-cache";
import { Gauge, type Registry } from "prom-client";
import { z } from "zod";
import type { Membership } from "./membership.ts";
import type { Role } from "./role.ts";
import type { Member } from "./roster.ts";

export const sidecarList = z.object({
  snapshot: z.int().describe("The number of the latest one. 0 for a single sidecar."),
  sidecars: z
    .array(
      z.object({
        name: z.string(),
        role: z.enum(["primary", "follower"]),
        release: z.string(),
        alive: z.boolean(),
        snapshot: z.int().describe("0 with none."),
        problem: z.string().nullable().describe("Why it is out of step."),
        models: z.array(z.string()).describe("The ids of those that are ready."),
      }),
    )
    .describe("By name, with those that have gone in the last day. Empty for a single sidecar."),
});
export type SidecarList = z.infer<typeof sidecarList>;

/** Call what is returned every so often, as the dead soon leave the roster. */
export function createOverview(
  self: Pick<Member, "id" | "name" | "role" | "release">,
  membership: Membership,
  role: Role,
  registry: Registry,
): () => SidecarList {
  const gauges: Record<string, [help: string, read: () => number]> = {
    snapshot: ["The number of this sidecar's snapshot.", role.snapshot],
    in_step: ["1 while it can use the shared index.", () => Number(!membership.trouble())],
    sidecars: ["Live ones.", () => membership.members().filter(({ alive }) => alive).length],
  };
  for (const [name, [help, read]] of Object.entries(gauges)) {
    const gauge: Gauge = new Gauge({
      name: `lookalike_fleet_${name}`,
      help,
      registers: [registry],
      collect: () => gauge.set(read()),
    });
  }

  const seen = new LRUCache<string, Member>({ max: 200, ttl: 24 * 3_600_000 });
  return () => {
    const members = membership.members();
    // A sidecar that has restarted is listed once.
    for (const member of members.toSorted((a, b) => Number(a.alive) - Number(b.alive)))
      seen.set(member.name, member);
    const others = [...seen.values()]
      .filter(({ name }) => name !== self.name)
      .map((member) => ({ ...member, alive: member.alive && members.includes(member) }));
    const snapshot = role.snapshot();
    const { models = [] } = members.find(({ id }) => id === self.id) ?? {};
    const own = { ...self, alive: true, snapshot, models, problem: membership.trouble() ?? null };
    return { snapshot, sidecars: [own, ...others].sort((a, b) => a.name.localeCompare(b.name)) };
  };
}
