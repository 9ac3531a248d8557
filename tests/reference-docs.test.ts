// After a change to a setting or an error code: npm test -- tests/reference-docs.test.ts --update
import { expect, it } from "vitest";
import { errorCodes } from "../sidecar/errors.ts";
import { variables } from "../sidecar/settings.ts";

const table = (heads, rows) =>
  [heads, heads.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |\n`).join("");

it("keeps docs/settings.md equal to the code", async () => {
  const defaults = variables.parse({});
  const rows = Object.entries(variables.shape).map(([key, { description }]) => {
    const value = `${defaults[key] ?? ""}`;
    return [`\`LOOKALIKE_${key}\``, value && `\`${value}\``, description];
  });
  await expect(`# Settings

A flag of \`lookalike serve\` beats the environment, which beats a \`.env\` file in the working folder.
Each setting but the secrets has a flag: \`LOOKALIKE_DATA_DIR\` is \`--data-dir\`. This page is
generated from \`sidecar/settings.ts\`.

${table(["Variable", "Default", "Meaning"], rows)}`).toMatchFileSnapshot("../docs/settings.md");
});

it("keeps docs/errors.md equal to the code", async () => {
  const rows = Object.entries(errorCodes).map(([code, { status, meaning }]) => [
    `\`lookalike_${code}\``,
    status,
    meaning,
  ]);
  await expect(`# Errors

Lookalike's own errors have Elasticsearch's shape, and \`error.reason\` names the cause. The cluster's
errors pass through unchanged. This page is generated from \`sidecar/errors.ts\`.

${table(["`error.type`", "Status", "Meaning"], rows)}`).toMatchFileSnapshot("../docs/errors.md");
});
