import DuplicatesIcon from "@mui/icons-material/FilterNone";
import { Box, Stack, TextField, Typography } from "@mui/material";
import type { ReactElement } from "react";
import { useListContext } from "react-admin";
import { admin, ofProfile } from "../api/admin.ts";
import type { Duplicates as Found } from "../api/types.ts";
import { startJob } from "../jobs/hooks.ts";
import { RunningJobs } from "../jobs/JobProgress.tsx";
import { ActionButton } from "../layout/ActionDialog.tsx";
import { counted } from "../layout/format.ts";
import { numberIn } from "../layout/forms.ts";
import { PagedList } from "../layout/PagedList.tsx";
import { ProfileScreen } from "../layout/ProfileScreen.tsx";
import { Empty } from "../layout/states.tsx";
import { Products } from "../products/Products.tsx";
import { Placeholders } from "./Placeholders.tsx";

type Group = Found["groups"][number] & { id: number };
const SHOWN = 8;

const FindButton = ({ profile }: { profile: string }): ReactElement => (
  <ActionButton
    label="Find duplicates"
    button={{ variant: "contained" }}
    title="Find duplicates"
    about="Groups the products whose images are nearly the same. It only reads the index."
    confirm="Start"
    act={(form) =>
      startJob("find_duplicates", profile, { min_similarity: numberIn(form, "least") })
    }
  >
    <TextField
      name="least"
      label="Least similarity"
      type="number"
      defaultValue={0.99}
      helperText="Below 0.99, other colors of one design join in."
      slotProps={{ htmlInput: { min: 0.9, max: 1, step: "any" } }}
    />
  </ActionButton>
);

function MarkButton({
  profile,
  group: { index, members },
}: {
  profile: string;
  group: Group;
}): ReactElement {
  const mark = (form: FormData): Promise<object> =>
    admin(ofProfile(profile, "placeholders", `${form.get("name")}`), {
      method: "PUT",
      body: { index, ...members[0] },
    });
  return (
    <ActionButton
      label="Mark as placeholder"
      button={{ size: "small" }}
      title="Mark as placeholder"
      about="This image will match nothing, under any URL. Products that show it count as failed, and their other images still find them."
      confirm="Mark"
      done="Marked as a placeholder"
      act={mark}
    >
      <TextField
        name="name"
        label="Name"
        placeholder="no-photo"
        required
        autoFocus
        helperText="Letters, digits and dashes."
        slotProps={{ htmlInput: { pattern: "[A-Za-z0-9][\\w.\\-]*" } }}
      />
    </ActionButton>
  );
}

function Groups({ profile }: { profile: string }): ReactElement {
  const { data = [] } = useListContext<Group>();
  return (
    <Box
      sx={{
        display: "grid",
        gridTemplateColumns: "repeat(auto-fill, minmax(280px, 1fr))",
        gap: 2,
        p: 2,
      }}
    >
      {data.map((group) => {
        const shown = group.members
          .slice(0, SHOWN)
          .map((member) => ({ ...member, index: group.index }));
        return (
          <Box
            key={group.id}
            sx={{
              gridColumn:
                shown.length > 2 ? { sm: shown.length > 4 ? "1 / -1" : "span 2" } : undefined,
              p: 1.5,
              pt: 1,
              border: 1,
              borderColor: "divider",
              borderRadius: 1,
            }}
          >
            <Stack
              direction="row"
              sx={{ alignItems: "center", justifyContent: "space-between", mb: 1 }}
            >
              <Typography variant="body2" sx={{ fontWeight: 600 }}>
                {counted(group.products, "product")}
              </Typography>
              <MarkButton profile={profile} group={group} />
            </Stack>
            <Products profile={profile} products={shown} least={100} />
          </Box>
        );
      })}
    </Box>
  );
}

export const Duplicates = (): ReactElement => (
  <ProfileScreen
    title="Duplicates"
    about="A pair is usually one product listed twice. A large group is usually a “no photo” image, which makes unrelated products look alike."
    actions={({ name }) => <FindButton profile={name} />}
  >
    {({ name }) => (
      <>
        <RunningJobs profile={name} types={["find_duplicates", "backfill"]} />
        <PagedList
          resource="duplicates"
          filter={{ profile: name }}
          perPage={12}
          empty={
            <Empty icon={<DuplicatesIcon />} title="No duplicates are known">
              The groups from the latest “Find duplicates” show here.
            </Empty>
          }
        >
          <Groups profile={name} />
        </PagedList>
        <Placeholders profile={name} />
      </>
    )}
  </ProfileScreen>
);
