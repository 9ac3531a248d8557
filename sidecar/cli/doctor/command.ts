import { Command } from "commander";
import { readSettings } from "../../settings.ts";
import { EXIT, exitWith } from "../exit-codes.ts";
import { collect } from "../options.ts";
import { show } from "../terminal.ts";
import type { Report } from "./examine.ts";
import type { ClusterReport } from "./examine-cluster.ts";
import type { ModelReport } from "./examine-model.ts";

interface Flags {
  model?: string[];
  index?: string[];
  json?: boolean;
}

function modelLines({ name, id, dims, has_text: hasText, candidates }: ModelReport): string[] {
  const rows = candidates.map(({ runtime, device, precision, chosen, reason, ...found }) => {
    const verdict = reason
      ? `cannot be used: ${reason}`
      : `${found.images_a_second} images a second, cosine ${found.cosine?.toFixed(4)}`;
    return `  ${runtime.padEnd(12)}${device.padEnd(8)}${precision.padEnd(9)}${verdict}${chosen ? " (chosen)" : ""}`;
  });
  const facts = id
    ? ` (${id}, ${dims} dimensions, ${hasText ? "images and text" : "images only"})`
    : "";
  return [`Model ${name}${facts}`, ...rows, ""];
}

function clusterLines({ engine, versions, security, user, notes }: ClusterReport): string[] {
  const access =
    security === undefined ? [] : [security ? `signed in as ${user}` : "security is off"];
  const facts = [
    `${engine === "OpenSearch" ? "OpenSearch " : ""}version ${versions.join(" and ") || "unknown"}`,
    ...access,
  ];
  return [`Cluster: ${facts.join(", ")}`, ...notes.map((note) => `  ${note}`), ""];
}

function linesOf({ ok, models, cluster }: Report): string[] {
  const problems = [...models, cluster].flatMap(({ problems }) => problems);
  const verdict = ok ? ["Nothing is wrong."] : problems.map((problem) => `Problem: ${problem}`);
  return [...models.flatMap(modelLines), ...clusterLines(cluster), ...verdict];
}

export function doctorCommand(): Command {
  return new Command("doctor")
    .description(
      "try the model on every runtime and device, and check the cluster and the sidecar's privileges",
    )
    .option(
      "--model <name>",
      "a hub id, preset, folder or ONNX file, in place of those in use; repeatable",
      collect,
    )
    .option(
      "--index <name>",
      "check the privileges on this, in place of the profiles' indices; repeatable",
      collect,
    )
    .action(async (_, command: Command) => {
      const flags = command.optsWithGlobals<Flags>();
      const settings = readSettings(process.env);
      // Loaded here, so that --help needs no native module.
      const { examine } = await import("./examine.ts");
      const report = await examine(settings, { models: flags.model, indices: flags.index });
      show(flags, report, linesOf);
      if (!report.ok) exitWith(EXIT.needsAttention);
    });
}
