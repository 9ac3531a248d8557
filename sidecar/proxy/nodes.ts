/**
 * Which of the cluster's nodes answer. A slow reply looks the same as a frozen node, so a node that
 * keeps a request waiting is asked something that costs it nothing. Quick nodes are never probed.
 */
import { matchRoute } from "./routes.ts";

export const PATIENCE = {
  tickMs: 250,
  /** With no other node to turn to, an early probe would change nothing. */
  aloneMs: 10_000,
  probeMs: 2_000,
  /** As long as the cluster itself waits for a silent node: three checks of 10 seconds. */
  giveUpMs: 30_000,
};

/** A request that a node has been given. */
export interface Waiting {
  /** Whether it may be cut off as soon as another node can take it. */
  repeatable: boolean;
  giveUp(reason: Error): void;
}

export interface Node {
  url: URL;
  /** Until the returned function is called. */
  watch(waiting: Waiting): () => void;
  answered(): void;
  /** Takes it out of turn until it answers a probe. */
  failed(reason: string): void;
  /** Why it is out of turn. */
  failure(): string | undefined;
}

export interface Nodes {
  all: Node[];
  /** Each call of the returned function lists all nodes: first those that answer, taking turns. */
  turns(): () => Node[];
  close(): void;
}

/** Resolves on any reply, so it needs no credentials. */
export type Probe = (url: URL, timeoutMs: number) => Promise<void>;

/** Whether sending it twice is the same as sending it once. A scroll moves on with each request. */
export function isRepeatable(method: string, target: string): boolean {
  const [path = ""] = target.split("?", 1);
  if (method === "GET" || method === "HEAD") return !path.includes("/_search/scroll");
  const asks = method === "POST" && /\/_(search|count|msearch|mget|has_privileges)\/?$/.test(path);
  return asks && matchRoute(method, target).kind !== "write";
}

interface Surroundings {
  probe: Probe;
  patience: typeof PATIENCE;
  doubtMs: number;
  anyAnswers(): boolean;
}

function createNode(url: URL, { probe, patience, doubtMs, anyAnswers }: Surroundings) {
  /** Since when, oldest first. */
  const waiting = new Map<Waiting, number>();
  let answeredAt = 0;
  let probing = false;
  let lost: { since: number; reason: string } | undefined;

  function answered(): void {
    answeredAt = performance.now();
    lost = undefined;
  }

  function failed(reason: string): void {
    lost = { since: lost?.since ?? performance.now(), reason };
  }

  function missedProbe(error: NodeJS.ErrnoException): void {
    failed(error.code ?? error.message);
    for (const [request, since] of waiting) {
      const silentMs = performance.now() - Math.max(since, lost?.since ?? 0);
      if ((request.repeatable && anyAnswers()) || silentMs >= patience.giveUpMs)
        request.giveUp(new Error("the node has stopped answering"));
    }
  }

  async function tick(): Promise<void> {
    const [oldest = Infinity] = waiting.values();
    const overdue = performance.now() - Math.max(oldest, answeredAt) > doubtMs;
    if (probing || !(lost || overdue)) return;
    probing = true;
    await probe(url, patience.probeMs).then(answered, missedProbe);
    probing = false;
  }

  function watch(request: Waiting): () => void {
    waiting.set(request, performance.now());
    return () => void waiting.delete(request);
  }

  const doubt = (): number => (lost ? 2 : Number(probing));
  return { url, watch, answered, failed, failure: () => lost?.reason, doubt, tick };
}

export function createNodes(addresses: string[], probe: Probe, patience = PATIENCE): Nodes {
  const doubtMs = addresses.length > 1 ? patience.tickMs : patience.aloneMs;
  const anyAnswers = (): boolean => all.some((node) => node.doubt() === 0);
  const all = addresses.map((address) =>
    createNode(new URL(address), { probe, patience, doubtMs, anyAnswers }),
  );
  const ticking = setInterval(() => {
    for (const node of all) void node.tick();
  }, patience.tickMs).unref();

  function turns(): () => Node[] {
    let turn = 0;
    return () => {
      const sound = all.filter((node) => node.doubt() === 0);
      const doubted = all.filter((node) => node.doubt() > 0).sort((a, b) => a.doubt() - b.doubt());
      turn = (turn + 1) % Math.max(1, sound.length);
      return [...sound.slice(turn), ...sound.slice(0, turn), ...doubted];
    };
  }

  return { all, turns, close: () => clearInterval(ticking) };
}
