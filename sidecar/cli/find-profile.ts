import { LookalikeError } from "../errors.ts";
import type { Profile } from "../profiles/profile.ts";
import { PROFILES, queryString } from "./paths.ts";
import type { SidecarClient } from "./sidecar-client.ts";

/** All of them, or the one that covers writes to `index`. */
export async function listProfiles(client: SidecarClient, index?: string): Promise<Profile[]> {
  const path = PROFILES + queryString({ index });
  return (await client.admin<{ profiles: Profile[] }>("GET", path)).profiles;
}

export async function findProfile(
  client: SidecarClient,
  index: string,
): Promise<Profile | undefined> {
  // Checked here, since a profile would be left behind for a name that the cluster then refuses.
  if (!/^(?![-_+]|\.\.?$)[^\p{Lu}\s\\/*?"<>|,#:]+$/u.test(index)) {
    throw new LookalikeError(
      "invalid_settings",
      `--index "${index}" must be the name of one index or alias: lower case, with no spaces, commas or wildcards`,
    );
  }
  return (await listProfiles(client, index))[0];
}
