import { median } from "simple-statistics";
import type { Item } from "../data-set.ts";
import type { ImageHost } from "../image-host.ts";
import type { Stage } from "../stage.ts";
import type { Shop } from "./shop.ts";

const REPEATED = { times: 6, ms: 600 };

/** Every feature runs twice: at a scale of 10, then at 1. */
export interface Round {
  stage: Stage;
  scale: number;
  /** Of this scale. */
  shop: Shop;
  /** For features whose request grows, while the index stays as it is. */
  largeShop: Shop;
  items: Item[];
  host: ImageHost;
  /** For files. */
  folder: string;
}

/** How the job itself grows with its input. */
export type Need = "flat" | "linear";

export interface Feature {
  name: string;
  /** What grows, at the usual size. */
  input(round: Round): string;
  time: Need;
  memory: Need;
  /** The names of earlier features whose results it uses. */
  after?: string[];
  /** On a new sidecar, which remembers no tokens or tags of the same images. */
  fresh?: boolean;
  /** Returns the milliseconds, and throws on a wrong result. */
  run(round: Round): Promise<number>;
}

export const products = ({ shop }: Round): string => `${shop.size} products`;

export function expectCount(what: string, found: unknown, wanted: number): void {
  if (found !== wanted) throw new Error(`${what}: ${found} where ${wanted} were expected`);
}

export async function timed<Value>(work: () => Promise<Value>): Promise<[number, Value]> {
  const started = performance.now();
  const value = await work();
  return [performance.now() - started, value];
}

/** The median of the later half of the attempts, since the first ones warm up. */
export async function typicalMs(attempt: (at: number) => Promise<number>): Promise<number> {
  const times: number[] = [];
  const ends = performance.now() + REPEATED.ms;
  while (times.length < REPEATED.times || performance.now() < ends)
    times.push(await attempt(times.length));
  return median(times.slice(times.length >> 1));
}

/** Neither the making of a request nor the check of its reply is timed. */
export function requestMs<Reply>(
  { through }: Stage,
  requestAt: (at: number) => [path: string, body?: object | string],
  check: (reply: Reply) => void,
): Promise<number> {
  return typicalMs(async (at) => {
    const [path, body] = requestAt(at);
    const sent = typeof body === "object" ? JSON.stringify(body) : body;
    const [ms, { text }] = await timed(() => through(sent ? "POST" : "GET", path, sent));
    check(JSON.parse(text));
    return ms;
  });
}

export const listOf = <Value>(length: number, valueAt: (at: number) => Value): Value[] =>
  Array.from({ length }, (_, at) => valueAt(at));
