import { type DestinationStream, type Logger, pino } from "pino";
import { HIDDEN, withoutSecrets } from "./secrets.ts";
import type { Settings } from "./settings.ts";

const MAX_CAUSES = 5;
const SECRET_KEY = /authorization|cookie|password|secret|token$|api_?key/i;
/** A shorter one would be found inside ordinary words. The cluster takes no shorter password. */
const SHORTEST_SECRET = 6;

/** Only these fields, because the cluster client's errors carry whole requests and replies. */
function described(error: unknown, depth = 0): object {
  if (!(error instanceof Error)) return { message: String(error) };
  const { name, message, stack, cause, code, statusCode } = error as Error &
    Record<"code" | "statusCode", unknown>;
  const deeper = cause !== undefined && depth < MAX_CAUSES;
  return {
    type: name,
    message,
    code,
    status: statusCode,
    stack,
    cause: deeper ? described(cause, depth + 1) : undefined,
  };
}

function secretsIn(settings: Settings): string[] {
  const { adminToken, readToken, sealKey, upstream, images } = settings;
  const { auth } = upstream;
  const own = auth && ("apiKey" in auth ? auth.apiKey : auth.password);
  const ofStores = [...images.storeHeaders.values()].flatMap(({ headers }) =>
    Object.values(headers),
  );
  return [adminToken, readToken, sealKey, own, ...ofStores].flatMap((secret) =>
    secret && secret.length >= SHORTEST_SECRET ? secret : [],
  );
}

/** A line that cannot be written, as to a file on a full disk, is dropped and ends nothing. */
const standardOutput = (): DestinationStream => process.stdout.on("error", () => {});

/** Writes JSON lines. Each is cleaned as a whole, so that no call has to remember to. */
export function createLogger(settings: Settings, destination?: DestinationStream): Logger {
  const secrets = secretsIn(settings);

  function clean(key: string, value: unknown): unknown {
    if (SECRET_KEY.test(key)) return HIDDEN;
    if (typeof value !== "string") return value;
    return withoutSecrets(secrets.reduce((text, secret) => text.replaceAll(secret, HIDDEN), value));
  }

  return pino(
    {
      level: settings.logLevel,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: (error) => described(error) },
      hooks: { streamWrite: (line) => `${JSON.stringify(JSON.parse(line, clean))}\n` },
    },
    destination ?? standardOutput(),
  );
}
