import { expect, it } from "vitest";
import { readSettings } from "../sidecar/settings.ts";

it("defaults to loopback, with nothing private to fetch from", () => {
  expect(readSettings({ LOOKALIKE_PORT: "" })).toMatchObject({
    upstream: { nodes: ["http://localhost:9200"], auth: undefined },
    host: "127.0.0.1",
    port: 9280,
    images: { privateHosts: [] },
  });
});

it("reports every mistake at once, each with its variable", () => {
  const read = () =>
    readSettings({
      LOOKALIKE_UPSTREAM: "http://a:9200, b:9200",
      LOOKALIKE_PORT: "eighty",
      LOOKALIKE_PRIVATE_IMAGE_HOSTS: "cdn.internal",
    });
  expect(read).toThrow(
    /LOOKALIKE_UPSTREAM: .*\nLOOKALIKE_PORT: .*\nLOOKALIKE_PRIVATE_IMAGE_HOSTS: .*host:port/,
  );
  expect(() => readSettings({ LOOKALIKE_UPSTREAM_USERNAME: "u" })).toThrow(/PASSWORD/);
});
