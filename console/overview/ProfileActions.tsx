import { Button, TextField } from "@mui/material";
import { type ReactElement, useState } from "react";
import { DESCRIBING_ROLES } from "../../sidecar/catalogue/field-names.ts";
import { admin, ofProfile } from "../api/admin.ts";
import { changeProfile } from "../api/profiles.ts";
import type { Profile } from "../api/types.ts";
import { BackfillButton, WHOLE_BACKFILL } from "../jobs/Backfill.tsx";
import { ActionButton, ActionDialog } from "../layout/ActionDialog.tsx";
import { sentence } from "../layout/format.ts";
import { IndicesInput, ListInput, TEMPLATE_HELP } from "../setup/inputs.tsx";

function EditDialog({ profile, onClose }: { profile: Profile; onClose(): void }): ReactElement {
  const [indices, setIndices] = useState(profile.indices);
  const [images, setImages] = useState(profile.images);
  function save(form: FormData): Promise<object> {
    const typed = (name: string): string | undefined =>
      `${form.get(name) ?? ""}`.trim() || undefined;
    const fields = {
      ...profile.fields,
      ...Object.fromEntries(DESCRIBING_ROLES.map((role) => [role, typed(role)])),
    };
    return changeProfile(profile.name, {
      indices,
      images,
      url_template: typed("template"),
      fields,
    });
  }
  return (
    <ActionDialog
      title={`Edit ${profile.name}`}
      about="After a change of images, run a backfill for the stored products."
      confirm="Save"
      done="The profile is saved"
      act={save}
      onClose={onClose}
    >
      <IndicesInput value={indices} onChange={setIndices} />
      {images && <ListInput label="Image fields" value={images} onChange={setImages} />}
      {images && (
        <TextField
          name="template"
          label="URL template"
          defaultValue={profile.url_template}
          helperText={TEMPLATE_HELP}
        />
      )}
      {DESCRIBING_ROLES.map((role) => (
        <TextField
          key={role}
          name={role}
          label={sentence(`${role} field`)}
          defaultValue={profile.fields?.[role]}
        />
      ))}
    </ActionDialog>
  );
}

export function ProfileActions({ profile }: { profile: Profile }): ReactElement {
  const [editing, setEditing] = useState(false);
  return (
    <>
      <Button size="small" onClick={() => setEditing(true)}>
        Edit
      </Button>
      {editing && <EditDialog profile={profile} onClose={() => setEditing(false)} />}
      {profile.images && (
        <BackfillButton profile={profile.name} {...WHOLE_BACKFILL} button={{ size: "small" }} />
      )}
      <ActionButton
        label="Delete"
        button={{ size: "small" }}
        title={`Delete ${profile.name}`}
        about="Its searches by photo fail from then on, and its writes are no longer enriched. Its trained models, uploaded outfits, codebooks, color corrections, placeholders and reports are deleted with it. Products keep what was added: to strip that, run “lookalike remove” first."
        confirm="Delete"
        done="The profile is deleted"
        act={() => admin(ofProfile(profile.name), { method: "DELETE" })}
      />
    </>
  );
}
