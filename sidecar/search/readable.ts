/** The sidecar's own credentials resolve a name. A caller gets only the part that they may read. */
import { isPlainName } from "../cluster/indices.ts";
import { LookalikeError } from "../errors.ts";
import { hiddenFromSidecar } from "../profiles/admin.ts";
import { type Coverage, type CoveredIndex, withoutDateMath } from "../profiles/coverage.ts";
import type { Layout } from "../profiles/stored-shape.ts";
import type { Caller } from "../proxy/caller.ts";
import type { Rights } from "../proxy/rights.ts";

export interface Readable {
  covered: CoveredIndex[];
  /** The profile of an index that is yet to be made. The cluster reports that it is missing. */
  planned?: Layout;
  oneShard?: boolean;
}

type Find = (caller: Caller, expression: string) => Promise<Readable>;

export interface ReadableFinder {
  named: Find;
  /** For indices whose documents the cluster has just shown to the caller. */
  shown: Find;
}

const forbidden = (expression: string): LookalikeError =>
  new LookalikeError("forbidden", `the caller lacks the read privilege on [${expression}]`);

const namesIn = (expression: string): string[] =>
  expression
    .split(",")
    .filter((name) => name && !name.startsWith("-"))
    .map((name) => (name === "_all" ? "*" : withoutDateMath(name)));

export function createReadableFinder(coverage: Coverage, rights: Rights): ReadableFinder {
  async function lookUp({ timer }: Caller, expression: string): ReturnType<Coverage["recent"]> {
    const recent =
      coverage.ready(expression) ?? (await timer.during("cluster", coverage.recent(expression)));
    return recent.covered.length > 0
      ? recent
      : timer.during("cluster", coverage.current(expression));
  }

  async function ofName(caller: Caller, name: string): Promise<Readable> {
    if (!(await rights(caller, [name], "read"))) throw forbidden(name);
    const { found, covered, writeLayout, oneShard } = await lookUp(caller, name);
    if (found === "hidden" && writeLayout) throw hiddenFromSidecar(name);
    if (found !== "none") return { covered, oneShard };
    if (writeLayout) return { covered, planned: writeLayout };
    const reason = `no profile covers [${name}], and there is no index of that name`;
    throw new LookalikeError("no_profile", reason);
  }

  /** Answers as if the indices that the caller cannot read did not exist. */
  async function ofPattern(caller: Caller, expression: string): Promise<Readable> {
    const names = namesIn(expression);
    if (names.length === 0) throw forbidden(expression);
    // First, so that nothing is looked up for credentials that the cluster refuses.
    const held = await rights.among(caller, names, "read");
    const { found, covered: all, writeLayout } = await lookUp(caller, expression);
    const behind = await rights.among(
      caller,
      all.flatMap((index) => index.names),
      "read",
    );
    const covered = all.filter((index) => index.names.some((name) => behind.has(name)));
    if (covered.length > 0) return { covered };
    if (!names.every((name) => held.has(name))) throw forbidden(expression);
    if (found === "hidden" && writeLayout) throw hiddenFromSidecar(expression);
    return { covered, planned: found === "none" ? writeLayout : undefined };
  }

  return {
    named: (caller, expression) =>
      (isPlainName(expression) ? ofName : ofPattern)(caller, expression),
    shown: lookUp,
  };
}
