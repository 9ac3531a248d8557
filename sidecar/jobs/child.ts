/** Heavy computing runs in a process of its own, where it cannot stall the proxy and can be killed. */
import { Readable } from "node:stream";
import { execaNode, getOneMessage, type Message, sendMessage } from "execa";
import { type entryBeside, serveParent } from "../child-process.ts";
import { type ErrorCode, LookalikeError } from "../errors.ts";

export type Task<Input, Result> = (
  input: Input,
  progress: (share: number) => Promise<void>,
) => Promise<Result>;

const bytesOf = ({ buffer, byteOffset, byteLength }: Float32Array): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

type Report<Result> = { share: number } | { result: Result } | { refusal: [ErrorCode, string] };

export interface Run {
  signal: AbortSignal;
  onProgress: (share: number) => void;
  /** For the task's `readFloats`. A message would be copied four times on its way. */
  floats?: Float32Array[];
  /** Added to this process's. */
  env?: NodeJS.ProcessEnv;
}

/** `entry` calls `runTask`. Input and result may hold typed arrays. */
export async function runInChild<Input, Result>(
  { url, execArgv }: ReturnType<typeof entryBeside>,
  input: Input,
  { signal, onProgress, floats = [], env }: Run,
): Promise<Result> {
  const child = execaNode(url, {
    nodeOptions: execArgv,
    env,
    ipcInput: input as Message,
    input: Readable.from(floats.map(bytesOf)),
    cancelSignal: signal,
    killSignal: "SIGKILL",
  });
  let result: Result | undefined;
  let refusal: LookalikeError | undefined;
  for await (const report of child.getEachMessage() as AsyncIterable<Report<Result>>) {
    if ("share" in report) onProgress(report.share);
    else if ("refusal" in report) refusal = new LookalikeError(...report.refusal);
    else result = report.result;
  }
  await child;
  if (refusal) throw refusal;
  return result as Result;
}

/** In a task: the parent's `floats`, end to end. */
export async function readFloats(count: number): Promise<Float32Array> {
  const bytes = new Uint8Array(count * Float32Array.BYTES_PER_ELEMENT);
  let filled = 0;
  for await (const chunk of process.stdin) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  if (filled < bytes.length) throw new Error("the parent's floats were cut short");
  return new Float32Array(bytes.buffer);
}

/** Reporting progress fails once the parent has gone, which ends the task. */
export async function runTask<Input, Result>(task: Task<Input, Result>): Promise<void> {
  serveParent();
  const input = (await getOneMessage()) as Input;
  const report = await task(input, (share) => sendMessage({ share })).then(
    (result) => ({ result }),
    (error) =>
      error instanceof LookalikeError
        ? { refusal: [error.code, error.message] }
        : Promise.reject(error),
  );
  await sendMessage(report as Message);
}
