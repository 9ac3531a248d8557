import CodebookIcon from "@mui/icons-material/GridViewOutlined";
import { Card } from "@mui/material";
import { type ReactElement, useState } from "react";
import { RunningJobs } from "../jobs/JobProgress.tsx";
import { ProfileScreen, WithIndices } from "../layout/ProfileScreen.tsx";
import { Empty, Loaded } from "../layout/states.tsx";
import { ImportButton, RollBackButton, TrainButton, useCodebooks } from "./actions.tsx";
import { Cells } from "./Cells.tsx";
import { CodebookTable } from "./CodebookTable.tsx";
import { Plans } from "./Plans.tsx";

const JOBS = ["train_codebook", "write_codebook", "retire_codebook", "tune"];

function Shelf({ profile }: { profile: string }): ReactElement {
  const query = useCodebooks(profile);
  const [chosen, setChosen] = useState<number>();
  return (
    <Loaded query={query}>
      {({ codebooks }) => {
        const shown =
          codebooks.find(({ id }) => id === chosen) ??
          codebooks.find(({ state }) => state === "active") ??
          codebooks[0];
        if (!shown)
          return (
            <Card>
              <Empty icon={<CodebookIcon />} title="No codebook yet">
                Searches scan every image, which is right and, on a small index, quick. Train one to
                make a large index faster.
              </Empty>
            </Card>
          );
        return (
          <>
            <CodebookTable
              profile={profile}
              codebooks={codebooks}
              shown={shown.id}
              onShow={setChosen}
            />
            <Cells key={shown.id} profile={profile} codebook={shown} />
          </>
        );
      }}
    </Loaded>
  );
}

export const Codebooks = (): ReactElement => (
  <ProfileScreen
    title="Codebooks"
    about="A codebook sorts images into cells, so that a search can skip most of them. A poor one costs speed and never precision."
    actions={({ name }) => (
      <>
        <ImportButton profile={name} />
        <RollBackButton profile={name} />
        <TrainButton profile={name} />
      </>
    )}
  >
    {({ name }) => (
      <>
        <RunningJobs profile={name} types={JOBS} />
        <WithIndices profile={name}>
          {() => (
            <>
              <Shelf profile={name} />
              <Plans profile={name} />
            </>
          )}
        </WithIndices>
      </>
    )}
  </ProfileScreen>
);
