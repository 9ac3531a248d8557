/** A `url_template` may hold a key, which does not belong under version control. */
import { LookalikeError } from "../../errors.ts";
import type { Profile } from "../../profiles/profile.ts";
import { HIDDEN, templateWithoutSecrets } from "../../secrets.ts";

export const withTemplateHidden = (profile: Profile): Profile =>
  profile.url_template
    ? { ...profile, url_template: templateWithoutSecrets(profile.url_template) }
    : profile;

/** A hidden template stands for the stored one, and `${NAME}` for an environment variable. */
export function withTemplateFilled(
  wanted: Profile,
  stored: Profile | undefined,
  env: NodeJS.ProcessEnv,
): Profile {
  const { name, url_template: template } = wanted;
  if (!template) return wanted;
  if (stored && template === withTemplateHidden(stored).url_template)
    return { ...wanted, url_template: stored.url_template };

  function refuse(reason: string): never {
    throw new LookalikeError("invalid_settings", `The url_template of ${name} ${reason}`);
  }
  if (template.includes(HIDDEN))
    refuse("is hidden, and this sidecar has none like it. Write it out, or export with --reveal");
  const filled = template.replace(
    /\$\{([A-Z_][A-Z\d_]*)\}/g,
    (_, variable: string) => env[variable] || refuse(`needs the variable ${variable}`),
  );
  return { ...wanted, url_template: filled };
}
