import { join } from "node:path";
import { checksumOf, stampOf } from "./checksum.ts";
import type { ModelInfo, PinnedFile } from "./model-info.ts";
import { downloadRelease } from "./sources/download.ts";
import type { HubOptions } from "./sources/hub.ts";
import { prepared, type Worker } from "./worker.ts";

export type HubAccess = Omit<HubOptions, "signal">;

/** A folder whose files are the ones that a model's id stands for. */
export interface Located {
  folder: string;
  /**
   * Has the worker read the files, and ends it if they changed meanwhile. ONNX Runtime maps external
   * weights into memory in place of copying them, so those are looked at again after every answer.
   */
  load(worker: Worker, prepare: () => Promise<unknown>): Promise<Worker>;
}

const changed = (model: ModelInfo, what: string): Error =>
  new Error(
    `${what} of ${model.name} is missing or has changed, so it is no longer ${model.id}; put it back, or take it up as a new model`,
  );

/** Needs the network only for a file of the hub's that is missing or damaged. */
export async function locate(
  model: ModelInfo,
  hub: HubAccess,
  signal: AbortSignal,
): Promise<Located> {
  const { origin, files } = model;
  const folder =
    "folder" in origin
      ? origin.folder
      : await downloadRelease({ ...origin, files }, { ...hub, signal });
  const watch = async (watched: PinnedFile[], verified: boolean): Promise<() => Promise<void>> => {
    const stamp = () => stampOf(folder, watched).catch(() => "missing");
    let checked = verified ? await stamp() : undefined;
    return async () => {
      const now = await stamp();
      // A file that was only touched, or downloaded again by another process, is still the same.
      for (const { name, sha256 } of now === checked ? [] : watched) {
        if ((await checksumOf(join(folder, name)).catch(() => "")) !== sha256)
          throw changed(model, name);
      }
      checked = now;
    };
  };
  const mapped = model.graph ? files.filter(({ name }) => !/\.(json|onnx)$/i.test(name)) : [];
  const confirmMapped = await watch(mapped, true);
  const confirm = await watch(files, !("folder" in origin));
  await confirm();

  async function load(worker: Worker, prepare: () => Promise<unknown>): Promise<Worker> {
    await prepared(worker, () => prepare().then(confirm));
    const call: Worker["call"] = async (name, argument) => {
      const result = await worker.call(name, argument);
      await confirmMapped();
      return result as never;
    };
    return { ...worker, call };
  }
  return { folder, load };
}
