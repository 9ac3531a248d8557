import { startEngine } from "../../../sidecar/engine/launcher.ts";
import { readSettings } from "../../../sidecar/settings.ts";

export const VERSIONS = (process.env.TEST_ENGINES ?? "9.2.0,8.19.4").split(",");
/** For slow files whose subject hardly depends on the version. Naming engines runs them on each. */
export const MAIN_VERSIONS = process.env.TEST_ENGINES ? VERSIONS : VERSIONS.slice(0, 1);

/** One node of each version, shared by the files. Each file keeps to indices of its own. */
export default async function setup({ provide }) {
  const { cacheDir } = readSettings(process.env);
  const engines = await Promise.all(VERSIONS.map((version) => startEngine({ version, cacheDir })));
  provide("engines", Object.fromEntries(engines.map(({ version, url }) => [version, url])));
  return () => Promise.all(engines.map((engine) => engine.stop()));
}
