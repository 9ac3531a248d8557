import { Button, Stack, TextField } from "@mui/material";
import { type ReactElement, useState } from "react";
import { useAction } from "../api/hooks.ts";
import { changeProfile } from "../api/profiles.ts";
import type { Profile } from "../api/types.ts";
import { RunningJobs } from "../jobs/JobProgress.tsx";
import { onSubmit } from "../layout/forms.ts";
import { ProfileScreen, WithIndices } from "../layout/ProfileScreen.tsx";
import { Panel } from "../layout/Screen.tsx";
import { Colors } from "./Colors.tsx";

function PrecisionTarget({
  profile: { name, precision_target: saved },
}: {
  profile: Profile;
}): ReactElement {
  const [target, setTarget] = useState(`${saved}`);
  const save = useAction(
    () => changeProfile(name, { precision_target: Number(target) }),
    "The target is saved",
  );
  const form = (
    <Stack component="form" direction="row" spacing={1} onSubmit={onSubmit(save.mutate)}>
      <TextField
        label="Precision@100"
        type="number"
        required
        value={target}
        onChange={(event) => setTarget(event.target.value)}
        slotProps={{ htmlInput: { min: 0.5, max: 1, step: "any" } }}
        sx={{ width: 140 }}
      />
      <Button
        type="submit"
        variant="contained"
        disabled={Number(target) === saved}
        loading={save.isPending}
      >
        Save the target
      </Button>
    </Stack>
  );
  return (
    <Panel
      title="Precision target"
      about="The share of the true 100 nearest products that a search must find. A lower target lets tuning choose a faster plan."
      actions={form}
    />
  );
}

export const Thresholds = (): ReactElement => (
  <ProfileScreen title="Thresholds">
    {(profile) => (
      <>
        <RunningJobs profile={profile.name} types={["retag", "train_color"]} />
        <PrecisionTarget key={profile.precision_target} profile={profile} />
        {profile.images && (
          <WithIndices profile={profile.name}>{() => <Colors profile={profile} />}</WithIndices>
        )}
      </>
    )}
  </ProfileScreen>
);
