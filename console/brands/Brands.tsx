import BrandIcon from "@mui/icons-material/SellOutlined";
import {
  Box,
  Card,
  List,
  ListItem,
  ListItemButton,
  ListItemText,
  Stack,
  TextField,
} from "@mui/material";
import { type ReactElement, useState } from "react";
import { useDebouncedEvent, useListContext } from "react-admin";
import { ofProfile, withQuery } from "../api/admin.ts";
import { namesOf } from "../api/cluster.ts";
import { useApi } from "../api/hooks.ts";
import type { BrandList, BrandModels, Profile } from "../api/types.ts";
import { startJob } from "../jobs/hooks.ts";
import { RunningJobs } from "../jobs/JobProgress.tsx";
import { ActionButton } from "../layout/ActionDialog.tsx";
import { Bars } from "../layout/Bars.tsx";
import { counted } from "../layout/format.ts";
import { numberIn } from "../layout/forms.ts";
import { PagedList } from "../layout/PagedList.tsx";
import { ProfileScreen, WithIndices } from "../layout/ProfileScreen.tsx";
import { Empty, Loaded } from "../layout/states.tsx";
import { TrainedModels } from "../models/TrainedModels.tsx";
import { Similar } from "./Similar.tsx";

const TrainButton = ({ profile }: { profile: string }): ReactElement => (
  <ActionButton
    label="Learn brands"
    button={{ variant: "contained" }}
    title="Learn brands"
    about="Reads every product's title and description, to find the words that set each brand apart. The first model goes into use by itself."
    confirm="Start"
    act={(form) => startJob("train_brands", profile, { min_products: numberIn(form, "least") })}
  >
    <TextField
      name="least"
      label="Fewest products of a brand"
      type="number"
      defaultValue={10}
      slotProps={{ htmlInput: { min: 1 } }}
    />
  </ActionButton>
);

function Names({
  chosen,
  onBrand,
}: {
  chosen?: string;
  onBrand(brand: string): void;
}): ReactElement {
  const { data = [] } = useListContext<BrandList["brands"][number] & { id: number }>();
  return (
    <List dense>
      {data.map(({ brand, products }) => (
        <ListItem key={brand} disablePadding>
          <ListItemButton selected={brand === chosen} onClick={() => onBrand(brand)}>
            <ListItemText
              primary={brand}
              secondary={counted(products, "product")}
              sx={{ overflowWrap: "anywhere" }}
            />
          </ListItemButton>
        </ListItem>
      ))}
    </List>
  );
}

function Explorer({ profile, index }: { profile: string; index: string }): ReactElement {
  const [q, setQ] = useState("");
  const typed = useDebouncedEvent(setQ, 250);
  const [chosen, setChosen] = useState<string>();
  const largest = useApi<BrandList>(withQuery(ofProfile(profile, "brands"), { size: 1 }));
  const brand = chosen ?? largest.data?.brands[0]?.brand;
  return (
    <Box
      sx={{
        display: "grid",
        gap: 2,
        alignItems: "start",
        gridTemplateColumns: { xs: "1fr", sm: "240px minmax(0, 1fr)" },
      }}
    >
      {/* The column has room for the pager's arrows, and not for its page numbers. */}
      <Stack
        spacing={1}
        sx={{ "& .MuiPaginationItem-page, & .MuiPaginationItem-ellipsis": { display: "none" } }}
      >
        <TextField
          label="Find a brand"
          type="search"
          onChange={({ target }) => typed(target.value)}
        />
        <PagedList
          resource="brands"
          filter={{ profile, q }}
          perPage={12}
          empty={<Empty title="No such brand" />}
        >
          <Names chosen={brand} onBrand={setChosen} />
        </PagedList>
      </Stack>
      {brand && <Similar profile={profile} index={index} brand={brand} onBrand={setChosen} />}
    </Box>
  );
}

function Learnt({ profile }: { profile: Profile }): ReactElement {
  const { name } = profile;
  return (
    <Loaded query={useApi<BrandModels>(ofProfile(name, "brands", "models"))} height={420}>
      {({ active, models }) => (
        <>
          {models.length === 0 && (
            <Card>
              <Empty icon={<BrandIcon />} title="No brands have been learnt">
                It takes a brand field and a title or description field, which you can name under
                Overview.
              </Empty>
            </Card>
          )}
          {active && (
            <WithIndices profile={name}>
              {(indices) => (
                <Explorer key={active} profile={name} index={`${namesOf(indices, profile)[0]}`} />
              )}
            </WithIndices>
          )}
          <TrainedModels
            profile={name}
            kind="brands"
            models={models}
            about={(report) =>
              `${counted(report.brands, "brand")} from ${counted(report.products, "product")}. Left out: ${counted(report.brands_left_out, "smaller brand")}.`
            }
          >
            {({ evaluation }) =>
              evaluation && (
                <Bars
                  title="Half of a brand's products finds the other half"
                  shares={{
                    Model: evaluation.ours.first,
                    "Published settings": evaluation.published.first,
                    Chance: evaluation.chance.first,
                  }}
                />
              )
            }
          </TrainedModels>
        </>
      )}
    </Loaded>
  );
}

export const Brands = (): ReactElement => (
  <ProfileScreen
    title="Brands"
    about="Brands are alike when their products are described in the same words."
    actions={({ name }) => <TrainButton profile={name} />}
  >
    {(profile) => (
      <>
        <RunningJobs profile={profile.name} types={["train_brands"]} />
        <Learnt profile={profile} />
      </>
    )}
  </ProfileScreen>
);
