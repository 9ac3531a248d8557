// The entry of the child process that runs the model. It is asked to load, and then for one
// batch at a time.
import { constants, getPriority, setPriority } from "node:os";
import { messageOf } from "../errors.ts";
import { type LoadRequest, loadOnDevice } from "./devices.ts";
import type { Embedding, Session } from "./runtime.ts";

export type WorkerRequest = { load: LoadRequest } | { images: Uint8Array[] };
export type WorkerReply = { embeddings: Embedding[] } | { error: string };

// Set before the runtime starts its threads, which inherit it. A priority that is already lower
// stays, because raising one takes privileges.
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

// Terminals and service managers signal the whole group, but the parent needs the model to drain.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
process.on("disconnect", () => process.exit());

let session: Session;

async function answer(request: WorkerRequest): Promise<WorkerReply> {
  try {
    if ("images" in request) return { embeddings: await session.run(request.images) };
    // Imported here so that a native binding that does not load is reported like any other fault.
    const { openOnnxSession } = await import("./onnx/session.ts");
    session = await loadOnDevice(request.load, openOnnxSession);
    return { embeddings: [] };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

process.on("message", async (request: WorkerRequest) => process.send?.(await answer(request)));
