import { setTimeout } from "node:timers/promises";
import { Agent, request } from "undici";

const WAIT_MS = 240_000;
/** Lets go of the connections that a burst has opened, which the soak would take for a leak. */
const dispatcher = new Agent({ keepAliveMaxTimeout: 4_000 });

/** `status` is 0 when no whole reply came. */
export interface Reply<Body> {
  status: number;
  body: Body;
}

interface Extras {
  headers?: Record<string, string>;
  timeoutMs?: number;
}

/** Never rejects. Bytes go as they are, a list as NDJSON, anything else as JSON. */
export type Call = <Body = unknown>(
  method: string,
  path: string,
  body?: object,
  extras?: Extras,
) => Promise<Reply<Body>>;

function encode(body: object | undefined): [type?: string, payload?: Buffer | string] {
  if (body === undefined) return [];
  if (Buffer.isBuffer(body)) return ["application/octet-stream", body];
  if (!Array.isArray(body)) return ["application/json", JSON.stringify(body)];
  return ["application/x-ndjson", body.map((line) => `${JSON.stringify(line)}\n`).join("")];
}

export const callerOf =
  (url: string, shared: Record<string, string> = {}): Call =>
  async (method, path, body, { headers, timeoutMs = 120_000 } = {}) => {
    const [type, payload] = encode(body);
    try {
      const reply = await request(url + path, {
        method,
        dispatcher,
        body: payload,
        headers: { "content-type": type, ...shared, ...headers },
        signal: AbortSignal.timeout(timeoutMs),
      });
      return { status: reply.statusCode, body: (await reply.body.json()) as never };
    } catch (error) {
      return { status: 0, body: { error: String(error) } as never };
    }
  };

export async function bodyOf<Body>(pending: Promise<Reply<Body>>): Promise<Body> {
  const { status, body } = await pending;
  if (status >= 200 && status < 300) return body;
  throw new Error(`${status} ${JSON.stringify(body).slice(0, 600)}`);
}

export async function waitFor<T>(what: string, ask: () => Promise<T | false | undefined>) {
  for (const end = performance.now() + WAIT_MS; performance.now() < end; await setTimeout(200)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`gave up waiting for ${what}`);
}
