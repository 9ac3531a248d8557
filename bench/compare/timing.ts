import { mean, quantile } from "simple-statistics";
import type { Send } from "../stage.ts";

/** Short enough that all meet the same machine, and long enough that each has the CPU's caches. */
const TURN = 50;
export const CLIENTS = 8;

/** One way to make the same requests. */
export interface Contender {
  name: string;
  send: Send;
  path: string;
  bodies: (string | Buffer)[];
  /** Of the reply to a body. */
  precisionOf?(reply: string, at: number): number;
}

export interface Timing {
  name: string;
  precision?: number;
  p50: number;
  p99: number;
  /** The share of the searches that the sidecar served by a probe. */
  probed?: number;
}

export interface Sample {
  ms: number;
  precision?: number;
  plan?: string;
}

export async function sample(contender: Contender, turn: number): Promise<Sample> {
  const { send, path, bodies, precisionOf } = contender;
  const at = turn % bodies.length;
  const started = performance.now();
  const { text, plan } = await send("POST", path, bodies[at]);
  return { ms: performance.now() - started, precision: precisionOf?.(text, at), plan };
}

export function timingOf(name: string, samples: Sample[]): Timing {
  const times = samples.map(({ ms }) => ms);
  const [p50 = 0, p99 = 0] = quantile(times, [0.5, 0.99]);
  const judged = samples.flatMap(({ precision }) => precision ?? []);
  const plans = samples.flatMap(({ plan }) => (plan ? Number(plan === "probe") : []));
  const [precision, probed] = [judged, plans].map((all) =>
    all.length > 0 ? mean(all) : undefined,
  );
  return { name, precision, p50, p99, probed };
}

/** One request at a time, with the contenders taking turns. */
export async function race(contenders: Contender[], timed: number, warmUp = 0): Promise<Timing[]> {
  const samples = contenders.map((): Sample[] => []);
  for (let from = 0; from < warmUp + timed; from += TURN) {
    for (const [which, contender] of contenders.entries()) {
      for (let at = from; at < Math.min(from + TURN, warmUp + timed); at++)
        samples[which]?.push(await sample(contender, at));
    }
  }
  return contenders.map(({ name }, which) => timingOf(name, samples[which]?.slice(warmUp) ?? []));
}

/** Requests a second from several clients: the mean of some rounds, which the contenders take in turn. */
export async function rates(
  contenders: Contender[],
  {
    seconds,
    rounds = 3,
    clients = CLIENTS,
  }: { seconds: number; rounds?: number; clients?: number },
): Promise<number[]> {
  const all = contenders.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [which, { send, path, bodies }] of contenders.entries()) {
      const started = performance.now();
      let sent = 0;
      const client = async (): Promise<void> => {
        while (performance.now() - started < seconds * 1000)
          await send("POST", path, bodies[sent++ % bodies.length]);
      };
      await Promise.all(Array.from({ length: clients }, client));
      all[which]?.push((1000 * sent) / (performance.now() - started));
    }
  }
  return all.map((each) => mean(each));
}
