import { randomBytes } from "node:crypto";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import getPort from "get-port";
import { CONSOLE_PATH } from "../api/console.ts";
import { openCatalogue } from "../catalogue/catalogue.ts";
import type { ReadOptions } from "../catalogue/entries.ts";
import { createClusterClient, reasonOf } from "../cluster/client.ts";
import { drawCatalogue, shopperPhoto } from "../demo/garments.ts";
import { startEngine } from "../engine/launcher.ts";
import { LookalikeError, messageOf } from "../errors.ts";
import { createLogger } from "../log.ts";
import { readSettings, type Settings } from "../settings.ts";
import { type Sidecar, startSidecar } from "../sidecar.ts";
import { createAdminClient } from "./admin-client.ts";
import { type Invitation, inviteInWords } from "./demo-invitation.ts";
import { addOutlet, tourCatalogue, tourDrawings } from "./demo-tour.ts";
import { importCatalogue, printImportSummary } from "./import.ts";
import type { Interruption } from "./interruption.ts";
import { type CatalogueFlags, readOptionsOf } from "./options.ts";
import { printHits, searchByPhoto } from "./search.ts";
import type { SidecarClient } from "./sidecar-client.ts";
import { printable, printJson } from "./terminal.ts";

type AtExit = (undo: () => Promise<unknown>) => void;

interface Stage {
  settings: Settings;
  sidecar: Sidecar;
  index: string;
  folder: string;
}

/** A name of its own, so that nothing of the user's is written to or deleted. */
async function borrowIndex({ upstream }: Settings, atExit: AtExit): Promise<string> {
  const ca = upstream.caFile ? await readFile(upstream.caFile) : undefined;
  const client = createClusterClient(upstream, ca);
  atExit(() => client.close());
  const index = `lookalike-demo-${randomBytes(3).toString("hex")}`;
  await client.indices.create({ index }).catch((cause) => {
    const reason = `Cannot make an index on LOOKALIKE_UPSTREAM: ${reasonOf(cause) || "no answer"}`;
    throw new LookalikeError("cluster_unavailable", reason, { cause });
  });
  atExit(() => client.indices.delete({ index }));
  console.log(`Using your cluster. The index ${index} is deleted when the demo stops.`);
  return index;
}

async function setStage(signal: AbortSignal, atExit: AtExit): Promise<Stage> {
  const { env } = process;
  const folder = await mkdtemp(join(tmpdir(), "lookalike-demo-"));
  atExit(() => rm(folder, { recursive: true, force: true }));
  const settings = readSettings({
    LOOKALIKE_LOG_LEVEL: "warn",
    ...env,
    LOOKALIKE_DATA_DIR: folder,
  });
  if (!env.LOOKALIKE_PORT)
    settings.port = await getPort({ port: settings.port, host: settings.host });

  let index = "demo";
  if (env.LOOKALIKE_UPSTREAM) index = await borrowIndex(settings, atExit);
  else {
    const engine = await startEngine({ cacheDir: settings.cacheDir, report: console.log, signal });
    atExit(engine.stop);
    settings.upstream = { nodes: [engine.url] };
    console.log(`Elasticsearch ${engine.version} is on ${engine.url}`);
  }
  const sidecar = await startSidecar(settings, createLogger(settings, process.stderr));
  atExit(sidecar.close);
  return { settings, sidecar, index, folder };
}

/** Returns the file or the URL that it searched by. */
async function trySearch(
  client: SidecarClient,
  { index, folder }: Stage,
  image?: string,
): Promise<string> {
  if (!image) throw new Error("no product has a usable image");
  const isUrl = /^(https?|data):/i.test(image);
  const photo = isUrl ? image : await shopperPhoto(await readFile(image));
  console.log(`\nSearching by ${isUrl ? "" : "a small, blurry copy of "}${printable(image)}`);
  printHits(await searchByPhoto({ client, index, photo, size: 5 }));
  if (isUrl) return image;
  const file = join(folder, "photo.jpg");
  await writeFile(file, photo);
  return file;
}

async function perform(
  stage: Stage,
  catalog: string | undefined,
  reading: ReadOptions,
): Promise<Invitation> {
  const { settings, sidecar, index, folder } = stage;
  const { url, adminToken, embedder } = sidecar;
  await embedder.ready();
  const status = embedder.status();
  console.log(`${embedder.model.name} runs on ${"device" in status ? status.device : "nothing"}`);

  const path = catalog ?? (await drawCatalogue(join(folder, "catalogue"))).file;
  const client = await createAdminClient({ ...settings, adminToken }, url);
  const summary = await importCatalogue({
    ...reading,
    client,
    path,
    index,
    maxImageBytes: settings.images.maxBytes,
  });
  printImportSummary(summary);
  if (summary.indexed === 0)
    throw new LookalikeError("invalid_catalogue", `Nothing in ${path} could be indexed`);
  // An import can take hours, so the demo keeps serving it whatever becomes of this search.
  const query = await trySearch(client, stage, summary.firstImage).catch((error) => {
    console.error(`\nThe first search failed: ${messageOf(error)}`);
    return "photo.jpg";
  });

  console.log("\nAuditing, tuning, looking for duplicates and training");
  const tour = { client, index, profile: summary.profile };
  // On the user's cluster the demo has one index, which it deletes.
  const steps = [
    catalog ? tourCatalogue : tourDrawings,
    process.env.LOOKALIKE_UPSTREAM ? [] : addOutlet,
  ].flat();
  for (const step of steps)
    await step(tour).catch((error) => console.error(`That failed: ${messageOf(error)}`));

  // The user's own token outlives the demo, so it stays out of the terminal.
  const token = settings.adminToken ? undefined : adminToken;
  return {
    url,
    console: `${url}${CONSOLE_PATH}/${token ? `#token=${token}&name=demo` : ""}`,
    index,
    photo: query,
    admin_token: token,
    upstream: process.env.LOOKALIKE_UPSTREAM ? undefined : settings.upstream.nodes[0],
  };
}

/** What the demo and the commands that it borrows say then goes to stderr, until that is undone. */
function narrateOnStderr(): () => void {
  const { log } = console;
  console.log = console.error;
  return () => {
    console.log = log;
  };
}

export async function runDemo(
  { catalog, json, ...flags }: CatalogueFlags & { catalog?: string; json?: boolean },
  { signal, happened }: Interruption,
): Promise<void> {
  const reading = catalog ? readOptionsOf(flags) : {};
  const undoing: Parameters<AtExit>[0][] = [];
  const endNarration = json ? narrateOnStderr() : undefined;
  const invite = (invitation: Invitation): void => {
    endNarration?.();
    if (json) printJson(invitation);
    else console.log(inviteInWords(invitation, !catalog));
  };
  try {
    // A mistyped path is reported before the half minute that the engine takes to start.
    if (catalog) await openCatalogue(catalog, reading);
    const stage = await setStage(signal, (undo) => undoing.unshift(undo));
    await Promise.race([perform(stage, catalog, reading).then(invite), happened]);
    await happened;
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    if (undoing.length > 0) console.error("\nStopping");
    for (const undo of undoing) await undo().catch((error) => console.error(reasonOf(error)));
  }
}
