import { Box, Button, Card, Stack, TextField } from "@mui/material";
import { type ReactElement, useState } from "react";
import { useDebouncedEvent } from "react-admin";
import { namesOf } from "../api/cluster.ts";
import { useProfileModels } from "../api/profiles.ts";
import type { Crop, Profile } from "../api/types.ts";
import { UnlessRefused } from "../auth/ClusterSignIn.tsx";
import { useClusterAuthorization } from "../auth/clusterSession.ts";
import { onSubmit } from "../layout/forms.ts";
import { ProfileScreen, WithIndices } from "../layout/ProfileScreen.tsx";
import { Refocus } from "../layout/Refocus.tsx";
import { Columns } from "../layout/Screen.tsx";
import { Select } from "../layout/Select.tsx";
import { useOutfitModels } from "../outfits/OutfitTraining.tsx";
import { ColorFacet } from "./ColorFacet.tsx";
import { CurlButton } from "./CurlButton.tsx";
import { PhotoInput, usePhotoDrop } from "./PhotoInput.tsx";
import { QueryPhoto } from "./QueryPhoto.tsx";
import { asCurl, type Mode, requestFor, type Subject, type Wishes } from "./query.ts";
import { Results } from "./Results.tsx";
import { useSearch } from "./useSearch.ts";

const TYPING_MS = 300;
const MODES: Record<Mode, string> = {
  similar: "Lookalikes",
  same_style: "Same style",
  goes_with: "Goes with",
};

function Workbench({ profile, indices }: { profile: Profile; indices: string[] }): ReactElement {
  const [chosenIndex, setIndex] = useState("");
  const index = indices.includes(chosenIndex) ? chosenIndex : `${indices[0]}`;
  const [wishes, setWishes] = useState<Wishes>({});
  const [filter, setFilter] = useState("");
  const [compared, setCompared] = useState("");
  const { active, standby } = useProfileModels(profile.name).data ?? {};
  const authorization = useClusterAuthorization();
  const knowsOutfits = Boolean(useOutfitModels(profile.name).data?.active);
  const wish = (changes: Wishes): void => setWishes((before) => ({ ...before, ...changes }));
  const typed = useDebouncedEvent((text: string) => wish({ text: text.trim() }), TYPING_MS);
  const cropped = useDebouncedEvent(
    (of: Subject, crop?: Crop) => setWishes((now) => (now.subject === of ? { ...now, crop } : now)),
    TYPING_MS,
  );
  const onSubject = (subject?: Subject): void => wish({ subject, crop: undefined });
  const onFile = usePhotoDrop(onSubject);

  const { subject, color, mode = "similar" } = wishes;
  const request = requestFor(profile, index, wishes);
  const served = useSearch(request);
  // The facet keeps the other colors while one is chosen.
  const anyColor = useSearch(requestFor(profile, index, { ...wishes, color: undefined }));
  const rivals = new Map<string, Wishes>([["Exact", { exact: true }]]);
  if (standby) rivals.set("Standby model", { model: standby.id });
  const rival = subject && rivals.get(compared);
  const other = useSearch(rival && requestFor(profile, index, { ...wishes, ...rival }));
  const onGoesWith = (chosen: Subject): void =>
    wish({ subject: chosen, crop: undefined, mode: "goes_with" });
  const shared = {
    profile: profile.name,
    onSubject,
    onGoesWith: knowsOutfits ? onGoesWith : undefined,
  };

  return (
    <Box
      sx={{
        display: "grid",
        gap: 2,
        alignItems: "start",
        gridTemplateColumns: { xs: "1fr", sm: "240px minmax(0, 1fr)", lg: "290px minmax(0, 1fr)" },
      }}
    >
      <Card sx={{ p: 2 }}>
        <Stack spacing={2}>
          {subject ? (
            <Stack spacing={1}>
              <QueryPhoto subject={subject} onCrop={(crop) => cropped(subject, crop)} />
              <Button size="small" onClick={() => onSubject(undefined)}>
                Start again
              </Button>
            </Stack>
          ) : (
            <PhotoInput readsText={active?.text ?? false} onFile={onFile} onSubject={onSubject} />
          )}
          {knowsOutfits && subject && (
            <Select
              label="Find"
              value={mode}
              onChange={(chosen) => wish({ mode: chosen })}
              options={Object.entries(MODES) as [Mode, string][]}
            />
          )}
          {indices.length > 1 && (
            <Select label="Index" value={index} onChange={setIndex} options={indices} />
          )}
          <TextField label="Words" type="search" onChange={({ target }) => typed(target.value)} />
          <form onSubmit={onSubmit(() => wish({ filter: filter.trim() }))}>
            <TextField
              fullWidth
              label="Filter"
              value={filter}
              onChange={({ target }) => setFilter(target.value)}
              onBlur={() => wish({ filter: filter.trim() })}
              helperText="Such as price:<50 AND brand:acme"
            />
          </form>
          <ColorFacet
            colors={anyColor.data?.colors ?? []}
            among={subject && "Among the 100 nearest. A click looks further."}
            chosen={color}
            onChoose={(chosen) => wish({ color: chosen })}
          />
          <Select
            label="Compare with"
            disabled={!subject}
            value={rivals.has(compared) ? compared : ""}
            onChange={setCompared}
            options={[["", "Nothing"], ...rivals.keys()]}
          />
          <CurlButton command={() => asCurl(request, authorization !== "")} />
        </Stack>
      </Card>
      <UnlessRefused error={served.error}>
        <Refocus on={subject}>
          <Columns least={340}>
            <Results
              {...shared}
              title={subject ? (rival ? "As served" : MODES[mode]) : "Products"}
              query={served}
              beside={rival && other.data}
            />
            {rival && <Results {...shared} title={compared} query={other} beside={served.data} />}
          </Columns>
        </Refocus>
      </UnlessRefused>
    </Box>
  );
}

export const Search = (): ReactElement => (
  <ProfileScreen title="Search">
    {(profile) => (
      <WithIndices profile={profile.name}>
        {(indices) => <Workbench profile={profile} indices={namesOf(indices, profile)} />}
      </WithIndices>
    )}
  </ProfileScreen>
);
