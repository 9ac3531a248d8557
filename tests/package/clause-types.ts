// Checked by `tsc`, and never run: the exported types follow the clause that the sidecar reads.
import type { estypes } from "@elastic/elasticsearch";
import { expectTypeOf } from "vitest";
import { type LookalikeClause, type LookalikeMode, lookalike } from "../../client/index.js";
import type { Clause, Mode } from "../../sidecar/search/clause.ts";

expectTypeOf<keyof LookalikeClause>().toEqualTypeOf<Exclude<keyof Clause, "examples">>();
expectTypeOf<LookalikeMode>().toEqualTypeOf<Mode>();

const crop = { left: 0, top: 0, width: 1, height: 0.5 };
export const request: estypes.SearchRequest = {
  query: { bool: { must: [lookalike({ url: "a", crop }), { match_all: {} }] } },
  post_filter: lookalike({ like: [{ id: 1, weight: 2 }], unlike: [{ image: "b", crop }] }),
};

// @ts-expect-error: no subject
lookalike({ k: 5 });
// @ts-expect-error: two subjects
lookalike({ id: "a", url: "b" });
// @ts-expect-error: only a photo can be cropped
lookalike({ id: "a", crop });
// @ts-expect-error: `unlike` needs `like`
lookalike({ id: "a", unlike: [{ id: "b" }] });
// @ts-expect-error: examples do not nest
lookalike({ like: [{ like: [] }] });
