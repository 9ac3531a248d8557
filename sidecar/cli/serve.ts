import { Command } from "commander";
import { adminTokenFile, readTokenFile } from "../api/admin-token.ts";
import { createLogger } from "../log.ts";
import { readSettings, variables } from "../settings.ts";
import { watchForInterruption } from "./interruption.ts";

/** A secret on the command line would show in the list of processes. */
const flagged = Object.entries(variables.shape).filter(
  ([key]) => !/KEY|PASSWORD|TOKEN|HEADERS/.test(key),
);

/** The drain's 20 seconds, and time to close. Kubernetes and ECS kill a process after 30. */
const STOP_MS = 28_000;

export function serveCommand(): Command {
  const command = new Command("serve").description("run the sidecar");
  const options = flagged.map(([key, { description }]) => {
    const flag = `--${key.toLowerCase().replaceAll("_", "-")} <value>`;
    const option = command.createOption(flag, `${description} (LOOKALIKE_${key})`);
    command.addOption(option);
    return [`LOOKALIKE_${key}`, option.attributeName()] as const;
  });

  return command.action(async (flags: Record<string, string | undefined>) => {
    const given = options.map(([variable, flag]) => [
      variable,
      flags[flag] ?? process.env[variable],
    ]);
    const settings = readSettings({ ...process.env, ...Object.fromEntries(given) });
    const interruption = watchForInterruption();
    const log = createLogger(settings);
    // Loaded here, so that the other commands start without the native modules.
    const { startSidecar } = await import("../sidecar.ts");
    const sidecar = await startSidecar(settings, log);
    log.info(`listening on ${sidecar.url}, in front of ${settings.upstream.nodes.join(", ")}`);
    // The log cuts the path off any URL, as a path may hold a secret.
    log.info(`the console is at /_lookalike/console/ on ${sidecar.url}`);
    if (!settings.adminToken) log.info(`the admin token is in ${adminTokenFile(settings.dataDir)}`);
    if (!settings.readToken)
      log.info(`the read-only token is in ${readTokenFile(settings.dataDir)}`);
    await interruption.happened;
    log.info("stopping");
    setTimeout(() => {
      log.error("gave up waiting for work to stop; the next start takes it up");
      process.exit(1);
    }, settings.stopDelayMs + STOP_MS).unref();
    await sidecar.close();
  });
}
