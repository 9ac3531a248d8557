import { expect, it } from "vitest";
import { jobSummary } from "../sidecar/changes/summaries.ts";
import { createLogger } from "../sidecar/log.ts";
import { templateWithoutSecrets, withoutSecrets } from "../sidecar/secrets.ts";
import { readSettings } from "../sidecar/settings.ts";

it.each([
  ["at https://cdn.example/a.jpg?sig=KEY now", "at https://cdn.example/… now"],
  ["HTTP://cdn.example:81/s--KEY--/a.jpg", "HTTP://cdn.example:81/…"],
  ["https://user:KEY@cdn.example", "https://cdn.example"],
  ["https://user:KEY/KEY@cdn.example/a", "https://…/…"],
  ["//cdn.example/KEY", "//cdn.example/…"],
  ["http://[::1]:9200/a b.jpg?sig=KEY", "http://[::1]:9200/… b.jpg?…"],
  ["data:image/png;base64,KEY= is bad", "data:… is bad"],
  [`image ${"KEY0".repeat(40)}==`, "image …"],
  ["authorization: ApiKey KEYKEYKEY==", "authorization: ApiKey …"],
  [`Basic ${btoa("user:KEY")}`, "Basic …"],
  ["the color of Basic cotton-tee", undefined],
  ["listening on http://127.0.0.1:9280, at file:///app/dist/log.js:1:2", undefined],
])("cleans %s", (text, cleaned) => {
  expect(withoutSecrets(text)).toBe(cleaned ?? text);
});

it("keeps only the host of a template", () => {
  const template = "https://user:KEY@cdn.example/KEY/{value}?key=KEY";
  expect(templateWithoutSecrets(template)).toBe("https://cdn.example/…{value}");
});

it("keeps queries and long lists out of the change log", () => {
  const options = { plan: { t: 2 }, query: { term: { key: "KEY" } }, vector: [0.1, 0.2] };
  expect(jobSummary("tune", options)).toBe(
    "Started the job tune with plan.t 2, query (not recorded), vector (2 entries)",
  );
});

it("logs causes, but neither an error's other fields nor the settings' secrets", () => {
  const lines = [];
  const settings = readSettings({
    LOOKALIKE_UPSTREAM_API_KEY: 'own"KEY',
    LOOKALIKE_IMAGE_HEADERS:
      '{"https://a.example": {"profiles": ["a"], "headers": {"X": "store-KEY"}}}',
  });
  const log = createLogger(settings, { write: (line) => lines.push(line) });
  const cause = Object.assign(new Error('no own"KEY at https://a.example/KEY'), { body: "KEY" });
  const error = new Error("failed", { cause });
  cause.cause = error;
  log.error({ err: error, headers: { Authorization: "KEY" } }, "sent store-KEY");
  expect(lines.join()).not.toContain("KEY");
  expect(JSON.parse(lines[0])).toMatchObject({
    level: "error",
    err: { message: "failed", cause: { message: "no … at https://a.example/…" } },
  });
});
