import envPaths from "env-paths";
import { z } from "zod";
import { LookalikeError } from "./errors.ts";
import { type StoreHeaders, storeHeadersSchema } from "./images/store-headers.ts";

const platformPaths = envPaths("lookalike", { suffix: "" });
const MEGABYTE = 1024 * 1024;
export const MAX_WAIT_SECONDS = 3600;

const list = z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean));
const amount = z.coerce.number("expected a number").positive();
const seconds = z.coerce.number("expected a number").min(0).max(MAX_WAIT_SECONDS);
const nodeUrl = z
  .url({ protocol: /^https?$/, error: "expected http:// or https:// URLs", abort: true })
  .refine(
    (url) => !new URL(url).username,
    "give credentials in their own settings, not in the URL",
  );
const hostAndPort = z
  .string()
  .refine((entry) => /^[^/@]+:\d+$/.test(entry) && URL.canParse(`http://${entry}`), {
    error: "expected host:port entries",
  });

/** Each key is read from `LOOKALIKE_<KEY>`. The table in docs/settings.md is generated from this. */
export const variables = z.object({
  UPSTREAM: list
    .pipe(z.array(nodeUrl).min(1))
    .prefault("http://localhost:9200")
    .describe("The cluster. A comma list of nodes is fine."),
  UPSTREAM_API_KEY: z.string().optional().describe("The sidecar's own key, for mappings and jobs."),
  UPSTREAM_USERNAME: z.string().optional().describe("The sidecar's own user, in place of a key."),
  UPSTREAM_PASSWORD: z.string().optional().describe("That user's password."),
  UPSTREAM_CA: z.string().optional().describe("Path of a PEM file with the cluster's CA."),
  HOST: z.string().prefault("127.0.0.1").describe("Address to listen on."),
  PORT: z.coerce
    .number("expected a number")
    .int()
    .min(0)
    .max(65535)
    .prefault(9280)
    .describe("Port to listen on; 0 picks a free one."),
  TLS_CERT: z
    .string()
    .optional()
    .describe("Path of a PEM file with the port's certificate and its chain. Default: plain HTTP."),
  TLS_KEY: z.string().optional().describe("Path of a PEM file with that certificate's key."),
  PUBLISH_ADDRESS: hostAndPort
    .optional()
    .describe("The `host:port` given to sniffing clients. Default: the one that they came by."),
  ROLE: z
    .enum(["single", "primary", "follower"])
    .prefault("single")
    .describe("`single`, or among several sidecars `primary` or `follower`."),
  PRIMARY_URL: nodeUrl
    .optional()
    .describe("Where a follower sends admin requests, and finds imported images."),
  STATE_INDEX: z
    .string()
    .regex(/^[a-z0-9][a-z0-9._-]{0,199}$/, "expected an index name in lower case")
    .prefault("lookalike-state")
    .describe("The hidden index that a primary and its followers share."),
  NAME: z
    .string()
    .regex(/^[\w.:-]{1,100}$/, "expected up to 100 letters, digits, dots, colons, dashes or _")
    .optional()
    .describe("What the console calls this sidecar among several. Default: `hostname:port`."),
  DATA_DIR: z
    .string()
    .optional()
    .describe("Database, admin token and imported images. Default: the platform's data folder."),
  CACHE_DIR: z.string().optional().describe("Downloads. Default: the platform's cache folder."),
  ADMIN_TOKEN: z
    .string()
    .optional()
    .describe(
      "For admin routes. Default: made at first start, in `admin-token` in the data folder.",
    ),
  READ_TOKEN: z
    .string()
    .optional()
    .describe("For dashboards and scraping. Default: made at first start, in `read-token`."),
  SEAL_KEY: z
    .string()
    .min(32)
    .optional()
    .describe(
      "Marks vectors for reuse, and encrypts snapshots. A follower needs the primary's. Default: made at first start, in `seal-key`.",
    ),
  PRIVATE_IMAGE_HOSTS: list
    .pipe(z.array(hostAndPort))
    .prefault("")
    .describe("`host:port` entries that may be fetched although they are not public."),
  IMAGE_HEADERS: storeHeadersSchema
    .optional()
    .describe(
      "JSON: for each origin of a protected image store, the `headers` that open it and the `profiles` that may use them.",
    ),
  MAX_IMAGE_MB: amount.prefault(15).describe("Largest image file."),
  MAX_IMAGE_MEGAPIXELS: amount.prefault(64).describe("Largest image, before it is decoded."),
  IMAGE_TIMEOUT_SECONDS: amount.prefault(10).describe("For one download, redirects included."),
  MAX_IMAGE_REDIRECTS: z.coerce
    .number("expected a number")
    .int()
    .min(0)
    .prefault(5)
    .describe("Redirects followed for one image."),
  FETCHES_PER_HOST: amount
    .int()
    .prefault(16)
    .describe("Images in progress from one host, for writes and again for background work."),
  IMAGE_CACHE_ENTRIES: amount
    .int()
    .prefault(1_000_000)
    .describe("Image vectors remembered by URL, about 2 KB of disk each."),
  MAX_BODY_MB: amount.prefault(100).describe("Largest write or search body, after inflating."),
  MAX_BUFFERED_MB: amount.prefault(400).describe("For all request bodies in flight together."),
  WRITE_WAIT_SECONDS: seconds.prefault(5).describe("How long a write waits for its images."),
  STOP_DELAY_SECONDS: seconds
    .prefault(0)
    .describe("How long to serve on after SIGTERM, while `/_lookalike/ready` answers 503."),
  REPAIR_SECONDS: seconds
    .prefault(30)
    .describe("How often to look for images that were changed past the sidecar; 0 never does."),
  WATCH_SECONDS: seconds
    .prefault(60)
    .describe("How often to look whether an audit or tuning is due; 0 never does."),
  MODEL_DIR: z
    .string()
    .optional()
    .describe(
      "A model's folder or ONNX file, in place of the default model. Existing profiles keep theirs.",
    ),
  RUNTIME: z
    .enum(["auto", "onnx", "tensorflow"])
    .prefault("auto")
    .describe("What runs the model: `auto`, `onnx` or `tensorflow`."),
  DEVICE: z
    .enum(["auto", "cuda", "webgpu", "cpu"])
    .prefault("auto")
    .describe("Where the model runs: `auto`, `cuda`, `webgpu` or `cpu`."),
  PRECISION: z
    .enum(["auto", "float32", "float16", "int8"])
    .prefault("auto")
    .describe("The model's arithmetic: `auto`, `float32`, `float16` or `int8`."),
  LOG_LEVEL: z
    .enum(["debug", "info", "warn", "error", "silent"])
    .prefault("info")
    .describe("`debug`, `info`, `warn`, `error` or `silent`."),
});

type Variables = z.infer<typeof variables>;

export interface Settings {
  upstream: {
    nodes: string[];
    auth?: { apiKey: string } | { username: string; password: string };
    caFile?: string;
  };
  host: string;
  port: number;
  tls?: { certFile: string; keyFile: string };
  publishAddress?: string;
  fleet: { role: Variables["ROLE"]; primaryUrl?: string; stateIndex: string; name?: string };
  dataDir: string;
  cacheDir: string;
  adminToken?: string;
  readToken?: string;
  sealKey?: string;
  images: {
    privateHosts: string[];
    storeHeaders: StoreHeaders;
    maxBytes: number;
    maxPixels: number;
    timeoutMs: number;
    maxRedirects: number;
  };
  fetchesPerHost: number;
  writeWaitMs: number;
  stopDelayMs: number;
  repairEveryMs: number;
  watchEveryMs: number;
  imageCacheEntries: number;
  maxBodyBytes: number;
  maxBufferedBytes: number;
  model: {
    dir?: string;
    runtime?: Variables["RUNTIME"];
    device: Variables["DEVICE"];
    precision?: Variables["PRECISION"];
  };
  logLevel: string;
}

/** Reports every mistake at once. A variable that is set but empty counts as not set. */
export function readSettings(env: Record<string, string | undefined>): Settings {
  const given = Object.keys(variables.shape).map((key) => [
    key,
    env[`LOOKALIKE_${key}`] || undefined,
  ]);
  const parsed = variables
    .refine((set) => !set.UPSTREAM_USERNAME === !set.UPSTREAM_PASSWORD, {
      path: ["UPSTREAM_USERNAME"],
      error: "goes together with LOOKALIKE_UPSTREAM_PASSWORD",
    })
    .refine((set) => (set.ROLE === "follower") === Boolean(set.PRIMARY_URL), {
      path: ["PRIMARY_URL"],
      error: "goes together with LOOKALIKE_ROLE=follower",
    })
    .refine((set) => !set.TLS_CERT === !set.TLS_KEY, {
      path: ["TLS_CERT"],
      error: "goes together with LOOKALIKE_TLS_KEY",
    })
    .refine((set) => set.ROLE !== "follower" || set.SEAL_KEY, {
      path: ["SEAL_KEY"],
      error: "a follower needs the primary's, which by default is in seal-key in its data folder",
    })
    .safeParse(Object.fromEntries(given));
  if (!parsed.success) {
    const mistakes = parsed.error.issues.map(
      (issue) => `LOOKALIKE_${String(issue.path[0])}: ${issue.message}`,
    );
    throw new LookalikeError("invalid_settings", mistakes.join("\n"));
  }
  const set = parsed.data;
  const {
    UPSTREAM_API_KEY: apiKey,
    UPSTREAM_USERNAME: username,
    UPSTREAM_PASSWORD: password,
  } = set;
  const basic = username && password ? { username, password } : undefined;
  return {
    upstream: { nodes: set.UPSTREAM, auth: apiKey ? { apiKey } : basic, caFile: set.UPSTREAM_CA },
    host: set.HOST,
    port: set.PORT,
    tls: set.TLS_CERT && set.TLS_KEY ? { certFile: set.TLS_CERT, keyFile: set.TLS_KEY } : undefined,
    publishAddress: set.PUBLISH_ADDRESS,
    fleet: {
      role: set.ROLE,
      primaryUrl: set.PRIMARY_URL,
      stateIndex: set.STATE_INDEX,
      name: set.NAME,
    },
    dataDir: set.DATA_DIR ?? platformPaths.data,
    cacheDir: set.CACHE_DIR ?? platformPaths.cache,
    adminToken: set.ADMIN_TOKEN,
    readToken: set.READ_TOKEN,
    sealKey: set.SEAL_KEY,
    images: {
      privateHosts: set.PRIVATE_IMAGE_HOSTS,
      storeHeaders: set.IMAGE_HEADERS ?? new Map(),
      maxBytes: Math.floor(set.MAX_IMAGE_MB * MEGABYTE),
      maxPixels: Math.floor(set.MAX_IMAGE_MEGAPIXELS * 1e6),
      timeoutMs: Math.ceil(set.IMAGE_TIMEOUT_SECONDS * 1000),
      maxRedirects: set.MAX_IMAGE_REDIRECTS,
    },
    fetchesPerHost: set.FETCHES_PER_HOST,
    writeWaitMs: set.WRITE_WAIT_SECONDS * 1000,
    stopDelayMs: set.STOP_DELAY_SECONDS * 1000,
    repairEveryMs: set.REPAIR_SECONDS * 1000,
    watchEveryMs: set.WATCH_SECONDS * 1000,
    imageCacheEntries: set.IMAGE_CACHE_ENTRIES,
    maxBodyBytes: Math.floor(set.MAX_BODY_MB * MEGABYTE),
    maxBufferedBytes: Math.floor(set.MAX_BUFFERED_MB * MEGABYTE),
    model: {
      dir: set.MODEL_DIR,
      runtime: set.RUNTIME,
      device: set.DEVICE,
      precision: set.PRECISION,
    },
    logLevel: set.LOG_LEVEL,
  };
}
