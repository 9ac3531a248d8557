import type { Catalogue } from "../../catalogue/catalogue.ts";
import type { ReadOptions } from "../../catalogue/entries.ts";
import { findNamed } from "../../catalogue/field-names.ts";
import { LookalikeError } from "../../errors.ts";
import type { Profile } from "../../profiles/profile.ts";

/** The sidecar looks for images only where the profile says, so the profile decides. */
export function readOptionsFor(profile: Profile | undefined, given: ReadOptions): ReadOptions {
  if (!profile) return given;
  const imageFields = profile.images ?? [];
  const unknown = given.imageFields?.find((field) => !findNamed(imageFields, field));
  if (unknown) throw notAnImageField(profile, unknown);
  return { ...given, imageFields, knownFields: Object.values(profile.fields ?? {}).flat() };
}

/** A JSON key is never respelled, so `imageUrl` does not fill a profile's `image_url`. */
export function checkImageFields(profile: Profile, catalogue: Catalogue): void {
  const unknown = catalogue.imageFields.find((field) => !profile.images?.includes(field));
  if (unknown) throw notAnImageField(profile, unknown);
}

/** `import` never changes a profile, so one made without a mistyped field would lack it for good. */
export function checkGivenFields({ imageFields = [] }: ReadOptions, catalogue: Catalogue): void {
  const absent = imageFields.find((field) => !findNamed(catalogue.imageFields, field));
  if (!absent) return;
  const reason = `No product has an image in ${absent}, which --image-field names. Their fields are ${[...catalogue.fields.keys()].join(", ")}`;
  throw new LookalikeError("invalid_catalogue", reason);
}

function notAnImageField(profile: Profile, field: string): LookalikeError {
  return new LookalikeError(
    "invalid_catalogue",
    `Profile ${profile.name} covers this index and reads images from ${profile.images?.join(", ") ?? "no field"}, not from ${field}. Rename the field, change the profile, or import into another index`,
  );
}
