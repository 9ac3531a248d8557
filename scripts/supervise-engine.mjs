// Runs one Elasticsearch node for sidecar/engine/supervisor.ts. The argument is the node's folder,
// and the first line of input is its command. When the input closes or the node ends, this kills
// what is left, removes the folder and prints the end of the node's log.
import { rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { execa } from "execa";

const TAIL_LINES = 20;
const MAX_LINE_LENGTH = 600;
const STACK_FRAME = /^\s+(at |\.\.\. \d+ more)/;

const folder = process.argv[2];
const input = createInterface({ input: process.stdin });
const dismissed = new Promise((resolve) => input.once("close", resolve));
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => input.close());
// Whoever would read the log may be dead.
process.stdout.on("error", () => {});

const command = await Promise.race([new Promise((done) => input.once("line", done)), dismissed]);
const log = command ? await runNode(JSON.parse(command)) : "";
rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
process.stdout.write(log, () => process.exit());

async function runNode({ file, ...options }) {
  const node = execa(file, {
    ...options,
    cwd: folder,
    // The start script becomes a JVM that starts another: a group lets both be killed at once.
    detached: process.platform !== "win32",
    stdin: "ignore",
    all: true,
    buffer: false,
    reject: false,
  });
  dismissed.then(() => killTree(node.pid));

  const tail = [];
  if (node.pid) {
    node.once("exit", () => killTree(node.pid));
    for await (const line of createInterface({ input: node.all })) {
      if (!STACK_FRAME.test(line)) tail.push(line.slice(0, MAX_LINE_LENGTH));
      if (tail.length > TAIL_LINES) tail.shift();
    }
  }
  const { shortMessage = "" } = await node;
  return [...tail, shortMessage].join("\n");
}

/** The data is thrown away, so a graceful stop would only be slower. */
function killTree(pid) {
  if (process.platform === "win32") {
    execa("taskkill", ["/pid", String(pid), "/t", "/f"], { reject: false });
    return;
  }
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // The group has already gone.
  }
}
