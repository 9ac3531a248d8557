import CheckIcon from "@mui/icons-material/TaskAlt";
import { Box, List, ListItem, ListItemText } from "@mui/material";
import type { ReactElement } from "react";
import { DataTable, useRecordContext } from "react-admin";
import { ofProfile } from "../api/admin.ts";
import type { FailureGroup } from "../api/types.ts";
import { BackfillButton } from "../jobs/Backfill.tsx";
import { RunningJobs } from "../jobs/JobProgress.tsx";
import { count, counted, sentence } from "../layout/format.ts";
import { PagedList } from "../layout/PagedList.tsx";
import { ProfileScreen } from "../layout/ProfileScreen.tsx";
import { Empty } from "../layout/states.tsx";
import { PagedProducts } from "../products/Products.tsx";

const Column = DataTable.Col<FailureGroup>;

/** A data URL may be megabytes long. */
const MAX_URL = 300;

function FailedProducts({ profile }: { profile: string }): ReactElement {
  const { errors } = useRecordContext() as unknown as FailureGroup;
  return (
    <Box sx={{ py: 1 }}>
      <PagedProducts path={ofProfile(profile, "products")} filter={{ errors }}>
        {(products) => (
          <List dense disablePadding>
            {products.map(({ index, id, title, images }) => (
              <ListItem
                key={`${index} ${id}`}
                disableGutters
                sx={{ overflowWrap: "anywhere", whiteSpace: "pre-line" }}
              >
                <ListItemText
                  primary={title ? `${title} (${id})` : id}
                  secondary={images.map(({ url }) => url.slice(0, MAX_URL)).join("\n")}
                />
              </ListItem>
            ))}
          </List>
        )}
      </PagedProducts>
    </Box>
  );
}

const retryGroup = (profile: string, { errors, products }: FailureGroup): ReactElement => (
  <BackfillButton
    profile={profile}
    label="Retry"
    about={`Fetches the failed images of ${counted(products, "product")} again.`}
    query={{ terms: { "lookalike.error": errors } }}
    button={{ size: "small" }}
  />
);

export const Failures = (): ReactElement => (
  <ProfileScreen
    title="Failed images"
    about="These products are stored and found by text as usual, and by any of their images that did load."
    actions={({ name }) => (
      <BackfillButton
        profile={name}
        label="Retry all"
        about="Fetches every failed image again."
        query={{ term: { "lookalike.state": "failed" } }}
        button={{ variant: "contained" }}
      />
    )}
  >
    {({ name }) => (
      <>
        <RunningJobs profile={name} types={["backfill"]} />
        <PagedList
          resource="failures"
          filter={{ profile: name }}
          empty={<Empty icon={<CheckIcon />} title="No image has failed" />}
        >
          <DataTable
            bulkActionButtons={false}
            rowClick={false}
            expand={<FailedProducts profile={name} />}
          >
            <Column
              label="Cause"
              render={({ cause }) => sentence(cause)}
              sx={{ overflowWrap: "anywhere" }}
            />
            <Column label="Host" render={({ host }) => host ?? "–"} />
            <Column label="Products" align="right" render={({ products }) => count(products)} />
            <Column label="Action" align="right" render={(group) => retryGroup(name, group)} />
          </DataTable>
        </PagedList>
      </>
    )}
  </ProfileScreen>
);
