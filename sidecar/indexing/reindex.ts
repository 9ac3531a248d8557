/** A `_reindex` copies `lookalike` inside the cluster, where dynamic mapping would give it wrong types for good. */
import type { estypes } from "@elastic/elasticsearch";
import { isPlainName } from "../cluster/indices.ts";
import type { ProfileAdmin } from "../profiles/admin.ts";
import type { Coverage } from "../profiles/coverage.ts";
import type { Exchange } from "../proxy/exchange.ts";
import { jsonIn, member, stringOf, unlessMalformed } from "../proxy/json-spans.ts";
import { impossibleUpdate } from "./destinations.ts";

function destinationIn(body: Buffer): string | undefined {
  const index = member(member(jsonIn(body), "dest"), "index");
  return index && stringOf(index);
}

/** Creates and maps a destination that a profile covers, as a write to it would. */
export async function prepareReindex(
  { coverage, profiles }: { coverage: Coverage; profiles: ProfileAdmin },
  exchange: Exchange,
  body: Buffer | undefined,
): Promise<void> {
  const name = body && unlessMalformed(() => destinationIn(body));
  if (!name || !(isPlainName(name) || name.startsWith("<"))) return;
  if (!(await coverage.current(name)).writeLayout) return;
  const require_alias = (exchange.parameters().get("require_alias") ?? "false") !== "false";
  const { items } = await exchange
    .caller()
    .post<estypes.BulkResponse>("/_bulk", impossibleUpdate({ _index: name, require_alias }));
  if (items[0]?.update?.status !== 403) await profiles.mapCreated(name);
}
