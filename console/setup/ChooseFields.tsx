import { Alert, Box, Button, Stack, TextField } from "@mui/material";
import { type ReactElement, useState } from "react";
import { useDebouncedEvent } from "react-admin";
import { DESCRIBING_ROLES } from "../../sidecar/catalogue/field-names.ts";
import { admin, ofProfile } from "../api/admin.ts";
import { useAction, useApi } from "../api/hooks.ts";
import { useChosenProfile, useProfiles } from "../api/profiles.ts";
import type { Suggestion } from "../api/types.ts";
import { sentence } from "../layout/format.ts";
import { onSubmit } from "../layout/forms.ts";
import { Columns, Panel } from "../layout/Screen.tsx";
import { Select } from "../layout/Select.tsx";
import { Failure, Loaded } from "../layout/states.tsx";
import { ModelInput } from "../models/ModelInput.tsx";
import { ImageField } from "./ImageField.tsx";
import { IndicesInput, ListInput, TEMPLATE_HELP } from "./inputs.tsx";

interface Props {
  index: string;
  onBack(): void;
  onCreated(profile: string): void;
}

function Fields({
  suggestion,
  onBack,
  onCreated,
}: Props & { suggestion: Suggestion }): ReactElement {
  const { sampled, paths, images: candidates } = suggestion;
  const [images, setImages] = useState(
    candidates
      .filter(({ likely }) => likely)
      .slice(0, 1)
      .map(({ path }) => path),
  );
  const [fields, setFields] = useState(suggestion.fields);
  const [indices, setIndices] = useState(suggestion.indices);
  const [name, setName] = useState(suggestion.name);
  const [model, setModel] = useState("");
  const [template, setTemplate] = useState("");
  const [previewed, setPreviewed] = useState<string>();
  const preview = useDebouncedEvent(
    (text: string) => setPreviewed(text.includes("{value}") ? text.trim() : undefined),
    600,
  );
  const [, choose] = useChosenProfile();
  const isTaken = useProfiles().data?.profiles.some((profile) => profile.name === name);
  const needsTemplate = candidates.some(
    (field) => field.needs_template && images.includes(field.path),
  );
  const mayNeedTemplate =
    needsTemplate || images.some((path) => candidates.every((field) => field.path !== path));
  const toggle = (path: string): void =>
    setImages(images.includes(path) ? images.filter((each) => each !== path) : [...images, path]);

  const body = {
    indices,
    images,
    fields,
    model: model || undefined,
    url_template: (mayNeedTemplate && template.trim()) || undefined,
  };
  const create = useAction(
    async () => {
      const outcome = await admin<object>(ofProfile(name), { method: "PUT", body });
      choose(name);
      onCreated(name);
      return outcome;
    },
    "The profile is created",
    { showsOwnError: true },
  );

  return (
    <Stack component="form" spacing={2} onSubmit={onSubmit(create.mutate)}>
      <Panel
        title="Which fields hold the photos?"
        about="The first one that you choose is each product's main image."
      >
        {candidates.length === 0 && (
          <Alert severity="info">
            {sampled === 0 ? "The index is empty" : "No field looks like images"}, so name the field
            below.
          </Alert>
        )}
        <Box
          sx={{
            display: "grid",
            gap: 2,
            gridTemplateColumns: "repeat(auto-fill, minmax(min(380px, 100%), 1fr))",
          }}
        >
          {candidates.map((field) => (
            <ImageField
              key={field.path}
              field={field}
              sampled={sampled}
              template={field.needs_template ? previewed : undefined}
              chosen={images.includes(field.path)}
              onToggle={() => toggle(field.path)}
            />
          ))}
        </Box>
        <ListInput label="Image fields" options={paths} value={images} onChange={setImages} />
        {mayNeedTemplate && (
          <TextField
            label="URL template"
            required={needsTemplate}
            value={template}
            onChange={({ target }) => {
              setTemplate(target.value);
              preview(target.value);
            }}
            helperText={TEMPLATE_HELP}
          />
        )}
      </Panel>
      <Panel
        title="What describes a product?"
        about="All optional. The title names products here, and the color field shows how good the color tags are."
      >
        <Columns least={160}>
          {DESCRIBING_ROLES.map((role) => (
            <Select<string>
              key={role}
              label={sentence(`${role} field`)}
              value={fields[role] ?? ""}
              onChange={(path) => setFields({ ...fields, [role]: path || undefined })}
              options={[["", "None"], ...paths]}
            />
          ))}
        </Columns>
        <Columns least={320}>
          <TextField
            label="Profile name"
            required
            value={name}
            onChange={({ target }) => setName(target.value)}
            error={isTaken}
            helperText={isTaken && "Another profile has this name."}
          />
          <IndicesInput value={indices} onChange={setIndices} />
          <ModelInput onChange={setModel} />
        </Columns>
      </Panel>
      {create.error && <Failure error={create.error} />}
      <Stack direction="row" spacing={1}>
        <Button onClick={onBack}>Back</Button>
        <Button
          type="submit"
          variant="contained"
          disabled={images.length === 0 || isTaken}
          loading={create.isPending}
        >
          Create the profile
        </Button>
      </Stack>
    </Stack>
  );
}

export function ChooseFields(props: Props): ReactElement {
  const query = useApi<Suggestion>(`indices/${encodeURIComponent(props.index)}/suggestion`);
  return (
    <>
      <Loaded query={query} height={320}>
        {(suggestion) => <Fields {...props} suggestion={suggestion} />}
      </Loaded>
      {!query.data && (
        <Button onClick={props.onBack} sx={{ alignSelf: "start" }}>
          Back
        </Button>
      )}
    </>
  );
}
