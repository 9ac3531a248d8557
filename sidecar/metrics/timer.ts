/**
 * In order of precedence. A moment at which several are under way belongs to the first of them, and
 * one at which none is belongs to the sidecar. So a request's stages add up to its total.
 */
const WAITS = ["embed", "decode", "fetch", "cluster", "queue"] as const;
type Wait = (typeof WAITS)[number];

export const STAGES = ["fetch", "decode", "queue", "embed", "cluster", "sidecar"] as const;
export const TIMES = ["total", ...STAGES] as const;
/** In milliseconds. */
export type Times = Record<(typeof TIMES)[number], number>;

export const KINDS = [
  "photo_search",
  "vector_search",
  "write",
  "analyze",
  "outfit",
  "brands",
  "passed_through",
  "background_image",
] as const;
export type Kind = (typeof KINDS)[number];

/** nginx's status for a client that left before its reply. */
export const CLIENT_LEFT = 499;

interface Span {
  rank: number;
  start: number;
  end: number;
}

/** Times one request. It is passed by hand, since AsyncLocalStorage slows every promise. */
export class Timer {
  kind: Kind;
  readonly #now: () => number;
  readonly #spans: Span[] = [];
  #start: number;

  constructor(kind: Kind = "passed_through", now: () => number = () => performance.now()) {
    this.kind = kind;
    this.#now = now;
    this.#start = now();
  }

  /** Leaves out what went before, such as a client's slow upload. */
  restart(): void {
    this.#start = this.#now();
  }

  /** Returns what ends the wait. */
  begin(wait: Wait): () => void {
    const span = { rank: WAITS.indexOf(wait), start: this.#now(), end: Infinity };
    this.#spans.push(span);
    return () => {
      span.end = Math.min(span.end, this.#now());
    };
  }

  during<T>(wait: Wait, pending: Promise<T>): Promise<T> {
    const end = this.begin(wait);
    pending.then(end, end);
    return pending;
  }

  /**
   * A timer for work that may go on after the request has stopped waiting for it. Nothing that it
   * notes after `leave` counts.
   */
  branch(): { timer: Timer; leave(): void } {
    const timer = new Timer(this.kind, this.#now);
    const leave = (): void => {
      const now = this.#now();
      for (const span of timer.#spans) this.#spans.push({ ...span, end: Math.min(span.end, now) });
    };
    return { timer, leave };
  }

  /** For a wait that has just ended, and was measured elsewhere. */
  ended(wait: Wait, ms: number): void {
    const end = this.#now();
    this.#spans.push({ rank: WAITS.indexOf(wait), start: end - ms, end });
  }

  /** Up to now. */
  times(): Times {
    const now = this.#now();
    const total = now - this.#start;
    const times = { total, fetch: 0, decode: 0, queue: 0, embed: 0, cluster: 0, sidecar: 0 };
    this.#spans.sort((a, b) => a.start - b.start);
    let claimed = 0;
    for (const [rank, wait] of WAITS.entries()) {
      const covered = this.#covered(rank, now);
      times[wait] = Math.max(0, covered - claimed);
      claimed = covered;
    }
    times.sidecar = Math.max(0, total - claimed);
    return times;
  }

  /** The length of the union of the spans up to a rank. */
  #covered(upTo: number, now: number): number {
    let length = 0;
    let reached = this.#start;
    for (const span of this.#spans) {
      const end = Math.min(span.end, now);
      if (span.rank > upTo || end <= reached) continue;
      length += end - Math.max(span.start, reached);
      reached = end;
    }
    return length;
  }

  header(): [name: string, value: string] {
    const times = this.times();
    const named = [...STAGES, "total" as const].map((at) => `${at};dur=${times[at].toFixed(2)}`);
    return ["Server-Timing", named.join(", ")];
  }
}
