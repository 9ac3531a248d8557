// The entry of the child process that runs the model. It answers one request at a time.
import { constants, getPriority, setPriority } from "node:os";
import { messageOf } from "../errors.ts";
import { type LoadRequest, loadOnDevice } from "./devices.ts";
import { openOnnxSession } from "./onnx/session.ts";
import type { Session } from "./runtime.ts";

export type WorkerRequest = { load: LoadRequest } | { images: Uint8Array[] };
export type WorkerReply = { vectors: Float32Array[] } | { error: string };

// Set before the runtime starts its threads, which inherit it. Only root could raise it.
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

// Terminals and service managers signal the whole group, but the parent needs the model to drain.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
process.on("disconnect", () => process.exit());

let session: Session | undefined;

async function answer(request: WorkerRequest): Promise<WorkerReply> {
  try {
    if ("load" in request) session = await loadOnDevice(request.load, openOnnxSession);
    return { vectors: "images" in request && session ? await session.run(request.images) : [] };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

process.on("message", async (request: WorkerRequest) => process.send?.(await answer(request)));
