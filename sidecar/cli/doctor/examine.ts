import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { drizzle } from "drizzle-orm/better-sqlite3";
import { destination, pino } from "pino";
import { DEFAULT_COLOR_FILE, parseColorFile } from "../../color/model-file.ts";
import { defaultModel } from "../../embedding/default-model.ts";
import { downloadProgressBar } from "../../embedding/download-progress.ts";
import { configuredModel, hubAccess } from "../../embedding/embedder.ts";
import type { ModelInfo } from "../../embedding/model-info.ts";
import { resolveModel } from "../../embedding/resolve.ts";
import { LookalikeError, messageOf } from "../../errors.ts";
import type { Pins } from "../../profiles/pins.ts";
import type { Profile } from "../../profiles/profile.ts";
import type { Settings } from "../../settings.ts";
import { DATABASE_FILE } from "../../store/database.ts";
import { createProfileStore } from "../../store/profiles.ts";
import { type ClusterReport, examineCluster } from "./examine-cluster.ts";
import { examineModel, type ModelReport } from "./examine-model.ts";

export interface Report {
  ok: boolean;
  models: ModelReport[];
  cluster: ClusterReport;
}

/** What the profiles use. Read-only, since a sidecar may be using the file, or may never have run. */
function inProfiles(dataDir: string): { indices: string[]; models: ModelInfo[] } {
  const source = join(dataDir, DATABASE_FILE);
  if (!existsSync(source)) return { indices: [], models: [] };
  const database = drizzle({ connection: { source, readonly: true } });
  try {
    const rows = createProfileStore<Profile, Pins>(database).withPins();
    return {
      indices: rows.flatMap(({ definition }) => definition.indices),
      models: rows
        .flatMap(({ pins }) => [pins?.active, pins?.standby])
        .flatMap((pin) => pin?.model ?? []),
    };
  } catch (cause) {
    throw new LookalikeError("invalid_settings", `${source} cannot be read: ${messageOf(cause)}`, {
      cause,
    });
  } finally {
    database.$client.close();
  }
}

export async function examine(
  settings: Settings,
  asked: { models?: string[]; indices?: string[] },
): Promise<Report> {
  const used = inProfiles(settings.dataDir);
  const cluster = await examineCluster(settings.upstream, asked.indices ?? used.indices);
  const log = pino({ level: settings.logLevel }, destination(process.stderr.fd));
  const patchHeads = parseColorFile(readFileSync(DEFAULT_COLOR_FILE, "utf8")).patch_heads;
  const options = { ...settings, patchHeads, log, onDownload: downloadProgressBar() };
  const hub = hubAccess(options);
  const models: ModelReport[] = [];
  // One at a time, or they would slow each other's trials.
  async function add(
    name: string,
    resolve: (signal: AbortSignal) => Promise<ModelInfo>,
  ): Promise<void> {
    models.push(await examineModel(name, resolve, options));
  }
  for (const name of asked.models ?? [])
    await add(name, (signal) => resolveModel(name, { hub, log, signal }));
  if (!asked.models) {
    await add(settings.model.dir ?? defaultModel.name, () => configuredModel(options));
    for (const model of used.models) {
      if (!models.some(({ id }) => id === model.id)) await add(model.name, async () => model);
    }
  }
  return {
    ok: [cluster, ...models].every(({ problems }) => problems.length === 0),
    models,
    cluster,
  };
}
