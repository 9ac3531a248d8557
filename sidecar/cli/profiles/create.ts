import { describingFields } from "../../catalogue/field-names.ts";
import { profileNameFor, withSuccessors } from "../../profiles/naming.ts";
import { listProfiles } from "../find-profile.ts";
import { profilePath, segment } from "../paths.ts";
import { Refusal } from "../refusal.ts";
import type { SidecarClient } from "../sidecar-client.ts";

export async function indicesBehind(client: SidecarClient, name: string): Promise<string[]> {
  const path = `/${segment(name)}/_settings?filter_path=*.settings.index.uuid`;
  return Object.keys(await client.cluster<object>("GET", path));
}

/** For one index or alias. `fields` are its products' field names. Returns the profile's name. */
export async function createProfile(
  client: SidecarClient,
  index: string,
  images: string[],
  fields: string[] = [],
): Promise<string> {
  const visible = (name: string): Promise<string[]> =>
    indicesBehind(client, name).catch((error) => {
      // It may not exist yet, and credentials for writing need not allow a look.
      if (error instanceof Refusal) return [];
      throw error;
    });
  const taken = (await listProfiles(client)).map(({ name }) => name);
  const name = profileNameFor(index, taken);
  await client.admin("PUT", profilePath(name), {
    indices: withSuccessors(index, await visible(index), await visible(`${index}*`)),
    images,
    fields: describingFields(fields),
  });
  return name;
}
