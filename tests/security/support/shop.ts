import { inject } from "vitest";
import { fixture } from "../../embedding/support.ts";
import { clientFor } from "../../integration/support/http.ts";
import { useShop } from "../../integration/support/shop.ts";
import { basic, password } from "./accounts.ts";

export const cluster = inject("cluster");

/** A sidecar with the least privileges, in front of the secured node. */
export function useSecuredShop(env = {}) {
  const shop = useShop(() => cluster.url, {
    LOOKALIKE_UPSTREAM_CA: cluster.caFile,
    LOOKALIKE_UPSTREAM_USERNAME: "sidecar",
    LOOKALIKE_UPSTREAM_PASSWORD: password,
    ...env,
  });
  const sending =
    (headers) =>
    (...request) =>
      clientFor(shop.sidecar.url, headers)(...request);
  const as = (user, headers = {}) => sending({ authorization: basic(user), ...headers });
  return { shop, as, sending };
}

/** For tests that are not about what a vector shows. */
export const TINY_MODEL = { LOOKALIKE_MODEL_DIR: fixture("dinov2"), LOOKALIKE_RUNTIME: "onnx" };

export const like = (lookalike) => ({ query: { lookalike } });

/** All that a caller learns from a reply, with `name` struck out and durations cut to yes or no. */
export function told({ status, text, headers }, name) {
  const { date: _date, "content-length": _length, "server-timing": timing, ...rest } = headers;
  const worked = timing?.match(/(fetch|decode|embed)(?=;dur=(?!0\.00))/g) ?? [];
  return { status, text: text.replaceAll(name, "…"), headers: rest, worked };
}
