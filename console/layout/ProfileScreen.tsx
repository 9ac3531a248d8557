import AddIcon from "@mui/icons-material/AddPhotoAlternateOutlined";
import { Button, Card } from "@mui/material";
import { Fragment, type ReactElement, type ReactNode } from "react";
import { Link } from "react-router-dom";
import { useIsAdmin } from "../api/hooks.ts";
import { useChosenProfile, useProfiles, useStatus } from "../api/profiles.ts";
import type { IndexStatus, Profile } from "../api/types.ts";
import { type Heading, Screen } from "./Screen.tsx";
import { Empty, Loaded } from "./states.tsx";

export function NoProfile(): ReactElement {
  const setUp = (
    <Button variant="contained" component={Link} to="/setup">
      Set up an index
    </Button>
  );
  return (
    <Card>
      <Empty icon={<AddIcon />} title="No index is set up yet" action={useIsAdmin() && setUp}>
        Pick an index and its image field, and Lookalike makes its products searchable by photo.
      </Empty>
    </Card>
  );
}

/** For what can say nothing until an index of the profile exists. */
export function WithIndices({
  profile,
  children,
}: {
  profile: string;
  children(indices: IndexStatus[]): ReactNode;
}): ReactElement {
  const none = (
    <Card>
      <Empty title="No index of this profile exists yet">
        Its first write through the sidecar will be enriched.
      </Empty>
    </Card>
  );
  return (
    <Loaded query={useStatus(profile)} height={420}>
      {({ indices }) => (indices.length > 0 ? children(indices) : none)}
    </Loaded>
  );
}

interface OfProfile extends Pick<Heading, "title" | "about"> {
  actions?(profile: Profile): ReactNode;
  /** Shown with or without a profile. */
  footer?: ReactNode;
  children(profile: Profile): ReactNode;
}

/** A screen about the chosen profile. What it holds starts afresh when another is chosen. */
export function ProfileScreen({ actions, footer, children, ...heading }: OfProfile): ReactElement {
  const profiles = useProfiles();
  const [profile] = useChosenProfile();
  return (
    <Screen
      {...heading}
      actions={profile && actions && <Fragment key={profile.name}>{actions(profile)}</Fragment>}
    >
      <Loaded query={profiles}>
        {() =>
          profile ? <Fragment key={profile.name}>{children(profile)}</Fragment> : <NoProfile />
        }
      </Loaded>
      {footer}
    </Screen>
  );
}
