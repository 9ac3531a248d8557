import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** Serves until the end of the test, and keeps what it was asked. */
export async function loopbackServer(handler) {
  const seen = { requests: [], connections: 0 };
  const server = createServer((request, response) => {
    seen.requests.push(request);
    handler(request, response);
  });
  server.on("connection", () => seen.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  return { seen, port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}` };
}
