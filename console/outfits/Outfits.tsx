import OutfitIcon from "@mui/icons-material/Checkroom";
import { Card } from "@mui/material";
import { type ReactElement, useState } from "react";
import { namesOf } from "../api/cluster.ts";
import type { Profile } from "../api/types.ts";
import { RunningJobs } from "../jobs/JobProgress.tsx";
import { Choice } from "../layout/Choice.tsx";
import { ProfileScreen, WithIndices } from "../layout/ProfileScreen.tsx";
import { Empty, Loaded } from "../layout/states.tsx";
import { Builder } from "./Builder.tsx";
import { OutfitTraining, UploadButton, useOutfitModels } from "./OutfitTraining.tsx";
import { Prototypes } from "./Prototypes.tsx";
import { StyleMap } from "./StyleMap.tsx";

const VIEWS = ["Builder", "Prototypes", "Style map", "Trainings"];

function Views({ profile, index }: { profile: Profile; index: string }): ReactElement {
  const { name } = profile;
  const [view, setView] = useState("Builder");
  return (
    <Loaded query={useOutfitModels(name)} height={420}>
      {({ active, models }) => {
        if (models.length === 0)
          return (
            <Card>
              <Empty icon={<OutfitIcon />} title="No outfits have been learnt">
                Upload sets of products that someone has styled together, and searches can find what
                goes with a product.
              </Empty>
            </Card>
          );
        if (!active) return <OutfitTraining profile={name} models={models} />;
        return (
          <>
            <Choice
              label="View"
              value={view}
              onChange={setView}
              options={VIEWS.map((each) => [each, each])}
            />
            {view === "Builder" && <Builder key={active} profile={profile} index={index} />}
            {view === "Prototypes" && <Prototypes profile={name} />}
            {view === "Style map" && <StyleMap profile={name} />}
            {view === "Trainings" && <OutfitTraining profile={name} models={models} />}
          </>
        );
      }}
    </Loaded>
  );
}

export const Outfits = (): ReactElement => (
  <ProfileScreen
    title="Outfits"
    about="What goes with what, learnt from your own outfits."
    actions={({ name }) => <UploadButton profile={name} />}
  >
    {(profile) => (
      <>
        <RunningJobs profile={profile.name} types={["train_outfits", "activate_outfits"]} />
        <WithIndices profile={profile.name}>
          {(indices) => <Views profile={profile} index={`${namesOf(indices, profile)[0]}`} />}
        </WithIndices>
      </>
    )}
  </ProfileScreen>
);
