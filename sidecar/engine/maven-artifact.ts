import { join } from "node:path";
import { execa } from "execa";

// Pinned, since Maven's default version of it differs from one installation to the next.
const COPY_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy";

/** Goes through `mvn`, so that the user's mirrors, proxy and local repository all apply. */
export async function copyMavenArtifact(
  version: string,
  folder: string,
  signal: AbortSignal,
): Promise<string> {
  const artifact = `org.elasticsearch.distribution.integ-test-zip:elasticsearch:${version}:zip`;
  await execa(
    "mvn",
    ["--batch-mode", "--quiet", COPY_GOAL, `-Dartifact=${artifact}`, `-DoutputDirectory=${folder}`],
    { cwd: folder, stdin: "ignore", cancelSignal: signal },
  );
  return join(folder, `elasticsearch-${version}.zip`);
}
