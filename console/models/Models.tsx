import { Alert, Card, Stack, Typography } from "@mui/material";
import type { ReactElement, ReactNode } from "react";
import { useProfileModels } from "../api/profiles.ts";
import type { Profile, ProfileModel, ProfileModels } from "../api/types.ts";
import { RunningJobs } from "../jobs/JobProgress.tsx";
import { Figure, Figures } from "../layout/Figure.tsx";
import { count, counted, moment, percent } from "../layout/format.ts";
import { ProfileScreen } from "../layout/ProfileScreen.tsx";
import { Columns, Panel } from "../layout/Screen.tsx";
import { Empty, Loaded } from "../layout/states.tsx";
import { Devices } from "./Devices.tsx";
import {
  ChangeButton,
  CompareButton,
  RetireButton,
  RollBackButton,
  SwitchButton,
} from "./steps.tsx";

interface ModelProps extends Pick<ProfileModels, "comparison"> {
  title: string;
  model: ProfileModel;
  children?: ReactNode;
}

function Model({ title, model, comparison, children }: ModelProps): ReactElement {
  const { id, name, dims, text, coverage, tied_to_other: tied } = model;
  const sameCategory = comparison?.category_precision_at_10?.[id];
  return (
    <Panel
      title={title}
      about={`${count(dims)} dimensions. It finds products by ${text ? "photo and by text" : "photo"}.`}
    >
      <Typography sx={{ fontSize: 20, fontWeight: 650, overflowWrap: "anywhere" }}>
        {name}
      </Typography>
      <Figures>
        <Figure
          label="Products"
          value={count(coverage.products)}
          tone={coverage.lacking > 0 ? "warning" : undefined}
          note={coverage.lacking > 0 ? `${count(coverage.lacking)} to go` : "with its vectors"}
        />
        {sameCategory && (
          <Figure
            label="Same category"
            value={percent(sameCategory.mean)}
            note={`of the 10 nearest: ${percent(sameCategory.lower)} to ${percent(sameCategory.upper)}`}
          />
        )}
      </Figures>
      {tied.map((each) => (
        <Alert key={`${each.kind} ${each.name}`} severity="info" role="status">
          Made for the other model: {each.kind.replace("_", " ")} {each.name}. Here, {each.advice}.
        </Alert>
      ))}
      {children}
    </Panel>
  );
}

function Pair({ profile, models }: { profile: Profile; models: ProfileModels }): ReactElement {
  const { active, standby, comparison, can_roll_back: canRollBack, job } = models;
  if (!active || !profile.images) {
    return (
      <Card>
        <Empty title="This profile brings its own vectors">
          They come from {profile.vector?.field}, so their model is your application's to change.
        </Empty>
      </Card>
    );
  }
  const step = standby && { profile: profile.name, standby };
  return (
    <Columns least={360}>
      <Model title="Active" model={active} comparison={comparison} />
      {step ? (
        <Model title="On standby" model={step.standby} comparison={comparison}>
          {comparison && (
            <Typography variant="body2">
              The two agree on <b>{percent(comparison.overlap_at_10.mean)}</b> of the 10 nearest,
              over {counted(comparison.queries, "product")} on {moment(comparison.created_at)}.
              Search shows them side by side.
            </Typography>
          )}
          {!job && (
            <Stack direction="row" sx={{ gap: 1, flexWrap: "wrap" }}>
              {canRollBack ? <RollBackButton {...step} /> : <SwitchButton {...step} />}
              <CompareButton {...step} />
              {(step.standby.coverage.lacking > 0 || !canRollBack) && <ChangeButton {...step} />}
              <RetireButton {...step} lacking={active.coverage.lacking} />
            </Stack>
          )}
        </Model>
      ) : (
        <Card sx={{ display: "grid", alignItems: "center" }}>
          <Empty
            title="No model is on standby"
            action={!job && <ChangeButton profile={profile.name} />}
          >
            Another one can be filled in, compared and switched to while the shop is searching.
          </Empty>
        </Card>
      )}
    </Columns>
  );
}

const OfProfile = ({ profile }: { profile: Profile }): ReactElement => (
  <>
    <RunningJobs profile={profile.name} types={["change_model", "retire_model", "audit"]} />
    <Loaded query={useProfileModels(profile.name)} height={220}>
      {(models) => <Pair profile={profile} models={models} />}
    </Loaded>
  </>
);

export const Models = (): ReactElement => (
  <ProfileScreen
    title="Models"
    about="The embedding model turns a photo into a vector, and so decides what looks alike."
    footer={<Devices />}
  >
    {(profile) => <OfProfile profile={profile} />}
  </ProfileScreen>
);
