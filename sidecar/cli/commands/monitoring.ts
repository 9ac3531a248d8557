/** How the sidecar itself is doing. */
import type { Command } from "commander";
import type { Change } from "../../api/changes.ts";
import type { Latency } from "../../api/latency.ts";
import type { SidecarList } from "../../fleet/overview.ts";
import { type Call, ownOptions, sidecarCommand } from "../command.ts";
import { EXIT, exitWith } from "../exit-codes.ts";
import { withPaging } from "../options.ts";
import { queryString } from "../paths.ts";
import { moreThan, show, table } from "../terminal.ts";

interface Health {
  version: string;
  degraded: { part: string; reason: string }[];
  models: Latency["model"][];
}

async function health({ client, flags }: Call): Promise<void> {
  const reply = await client.admin<Health>("GET", "/_lookalike/health");
  show(flags, reply, ({ version, degraded, models }) => [
    `Lookalike ${version} is serving on ${client.url}`,
    ...models.map(
      ({ name, state, device, error }) =>
        `${name}: ${state}${device ? ` on ${device}` : ""}${error ? `: ${error}` : ""}`,
    ),
    ...degraded.map(({ part, reason }) => `Problem with the ${part}: ${reason}`),
  ]);
  if (reply.degraded.length > 0 || reply.models.some(({ state }) => state !== "ready"))
    exitWith(EXIT.needsAttention);
}

function latencyLines({ range, overall: { requests, errors, ms } }: Latency): string[] {
  const rows = Object.entries(ms ?? {}).map(([stage, { mean, p50, p95, p99 }]) => [
    stage,
    ...[mean, p50, p95, p99].map((value) => value.toFixed(1)),
  ]);
  return [
    `${requests} requests and ${errors} errors in the last ${range}`,
    ...(ms ? table([["ms", "mean", "p50", "p95", "p99"], ...rows]) : []),
  ];
}

async function latency({ client, flags }: Call): Promise<void> {
  const path = `/_lookalike/latency${queryString(ownOptions(flags))}`;
  show(flags, await client.admin<Latency>("GET", path), latencyLines);
}

async function changes({ client, flags }: Call): Promise<void> {
  const path = `/_lookalike/changes${queryString({ ...ownOptions(flags), profile: flags.profile })}`;
  show(flags, await client.admin<{ total: number; changes: Change[] }>("GET", path), (reply) => [
    ...table(
      reply.changes.map(({ at, user, address, profile, summary }) => [
        at,
        user ?? address ?? "",
        profile ?? "",
        summary,
      ]),
    ),
    ...moreThan(reply.changes, reply.total),
  ]);
}

async function sidecars({ client, flags }: Call): Promise<void> {
  const reply = await client.admin<SidecarList>("GET", "/_lookalike/sidecars");
  const rows = reply.sidecars.map(({ name, role, release, alive, snapshot, problem }) => [
    name,
    role,
    release,
    `snapshot ${snapshot} of ${reply.snapshot}`,
    alive ? (problem ?? "in step") : "gone",
  ]);
  show(flags, reply, () => table(rows), "It is a single sidecar.");
  if (reply.sidecars.some(({ alive, problem }) => alive && problem)) exitWith(EXIT.needsAttention);
}

export const healthCommand = (): Command =>
  sidecarCommand("health", "exits with 1 while a model is not ready, or a part has failed", health);

export const latencyCommand = (): Command =>
  sidecarCommand("latency", "print latency by stage; --json adds its history", latency)
    .option("--range <range>", "15m, 1h (default), 6h, 24h, 7d or 30d")
    .option("--kind <kind>", "of request, such as photo_search or write")
    .option("--sidecar <name>", "one of several");

export const changesCommand = (): Command =>
  withPaging(sidecarCommand("changes", "list who changed what, newest first", changes)).option(
    "--profile <name>",
    "only this profile's",
  );

export const sidecarsCommand = (): Command =>
  sidecarCommand("sidecars", "list the sidecars; exits with 1 if one is out of step", sidecars);
