/** Heavy computing runs in a process of its own, where it cannot stall the proxy and can be killed. */
import { execaNode, getOneMessage, type Message, sendMessage } from "execa";
import { type entryBeside, serveParent } from "../child-process.ts";

export type Task<Input, Result> = (
  input: Input,
  progress: (share: number) => Promise<void>,
) => Promise<Result>;

type Report<Result> = { share: number } | { result: Result };

/** `entry` calls `runTask`. Input and result may hold typed arrays. */
export async function runInChild<Input, Result>(
  { url, execArgv }: ReturnType<typeof entryBeside>,
  input: Input,
  { signal, onProgress }: { signal: AbortSignal; onProgress: (share: number) => void },
): Promise<Result> {
  const child = execaNode(url, {
    nodeOptions: execArgv,
    ipcInput: input as Message,
    cancelSignal: signal,
    killSignal: "SIGKILL",
  });
  let result: Result | undefined;
  for await (const report of child.getEachMessage() as AsyncIterable<Report<Result>>) {
    if ("share" in report) onProgress(report.share);
    else result = report.result;
  }
  await child;
  return result as Result;
}

/** Reporting progress fails once the parent has gone, which ends the task. */
export async function runTask<Input, Result>(task: Task<Input, Result>): Promise<void> {
  serveParent();
  const result = await task((await getOneMessage()) as Input, (share) => sendMessage({ share }));
  await sendMessage({ result } as Message);
}
