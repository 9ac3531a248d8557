import {
  BaseConnectionPool,
  type Client,
  type ConnectionRequestOptions,
  type ConnectionRequestParams,
  errors,
  UndiciConnection,
} from "@elastic/elasticsearch";
import { isRepeatable, type Node, type Nodes } from "../proxy/nodes.ts";

type Options = ConstructorParameters<typeof Client>[0];

/**
 * Has the sidecar's own client go by what the proxy knows of the nodes. Left to itself it keeps
 * sending a frozen node requests, each of which holds up a write or a search for 30 seconds.
 */
export function sharing(nodes: Nodes): Pick<Options, "Connection" | "ConnectionPool"> {
  const inTurn = nodes.turns();

  class ConnectionPool extends BaseConnectionPool {
    override getConnection() {
      const [node] = inTurn();
      return this.connections.find(({ url }) => url.href === node?.url.href) ?? null;
    }
  }

  class Connection extends UndiciConnection {
    override async request(
      params: ConnectionRequestParams,
      options: ConnectionRequestOptions,
    ): Promise<never> {
      const node = nodes.all.find(({ url }) => url.href === this.url.href) as Node;
      const ending = new AbortController();
      const end = (): void => ending.abort();
      let silence: Error | undefined;
      const unwatch = node.watch({
        repeatable: isRepeatable(params.method, params.path),
        giveUp(reason) {
          silence = reason;
          end();
        },
      });
      options.signal?.addEventListener("abort", end);
      try {
        const reply = await super.request(params, { ...options, signal: ending.signal });
        node.answered();
        return reply as never;
      } catch (error) {
        if (error instanceof errors.ConnectionError) node.failed("the connection failed");
        // The client tries the next node after this kind of error, where the call allows it.
        throw silence ? new errors.ConnectionError(silence.message) : error;
      } finally {
        unwatch();
        options.signal?.removeEventListener("abort", end);
      }
    }
  }

  return { Connection, ConnectionPool };
}
