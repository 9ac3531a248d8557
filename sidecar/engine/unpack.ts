import { chmod, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import StreamZip from "node-stream-zip";
import { extract } from "tar";

/** Unpacks a distribution beside its archive, and returns its home folder. */
export async function unpack(archive: string, version: string): Promise<string> {
  const folder = dirname(archive);
  const home = join(folder, `elasticsearch-${version}`);
  if (archive.endsWith(".tar.gz")) {
    await extract({ file: archive, cwd: folder, preserveOwner: false });
    return home;
  }
  const zip = new StreamZip.async({ file: archive });
  await zip.extract(null, folder).finally(() => zip.close());
  // The zip reader does not restore file modes.
  for (const script of await readdir(join(home, "bin"))) {
    await chmod(join(home, "bin", script), 0o755);
  }
  return home;
}
