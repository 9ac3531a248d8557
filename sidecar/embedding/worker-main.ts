// The entry of the child process that runs the model. It is asked to load, and then for one
// batch at a time.
import { serveParent } from "../child-process.ts";
import { messageOf } from "../errors.ts";
import { type LoadRequest, loadOnDevice } from "./devices.ts";
import type { Embedding, Session } from "./runtime.ts";

export type WorkerRequest = { load: LoadRequest } | { images: Uint8Array[] };
export type WorkerReply = { embeddings: Embedding[] } | { error: string };

serveParent();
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
