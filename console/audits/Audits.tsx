import AuditIcon from "@mui/icons-material/FactCheckOutlined";
import { Button, Card, Chip, TextField } from "@mui/material";
import { type ReactElement, useState } from "react";
import { DataTable } from "react-admin";
import { ofProfile, withQuery } from "../api/admin.ts";
import { useApi } from "../api/hooks.ts";
import type { AuditSummary, Profile } from "../api/types.ts";
import { startJob } from "../jobs/hooks.ts";
import { RunningJobs } from "../jobs/JobProgress.tsx";
import { ActionButton } from "../layout/ActionDialog.tsx";
import { count, millis, moment, PLAN_NAMES, precision } from "../layout/format.ts";
import { numberIn } from "../layout/forms.ts";
import { PagedList } from "../layout/PagedList.tsx";
import { ProfileScreen } from "../layout/ProfileScreen.tsx";
import { Panel } from "../layout/Screen.tsx";
import { Empty, Loaded } from "../layout/states.tsx";
import { AuditDetail } from "./AuditDetail.tsx";
import { PrecisionChart } from "./PrecisionChart.tsx";
import { ScheduleButton, scheduleInWords } from "./Schedule.tsx";

const CHARTED = 100;
const Column = DataTable.Col<AuditSummary>;

const RunButton = ({ profile }: { profile: string }): ReactElement => (
  <ActionButton
    label="Run an audit"
    button={{ variant: "contained" }}
    title="Run an audit"
    about="It repeats searches exactly, and counts how many of the true 100 nearest products the plan in use finds. A plan that misses the target is withdrawn."
    confirm="Start"
    act={(form) => startJob("audit", profile, { queries: numberIn(form, "queries") })}
  >
    <TextField
      name="queries"
      label="Queries"
      type="number"
      defaultValue={500}
      helperText="More take longer, and narrow the interval."
      slotProps={{ htmlInput: { min: 20, max: 5_000 } }}
    />
  </ActionButton>
);

const verdictOf = ({ holds }: AuditSummary): ReactElement => (
  <Chip variant="outlined" color={holds ? "success" : "error"} label={holds ? "held" : "missed"} />
);

function History({ profile }: { profile: Profile }): ReactElement {
  const { name } = profile;
  const query = useApi<{ reports: AuditSummary[] }>(
    withQuery(ofProfile(name, "audits"), { size: CHARTED }),
  );
  const [chosen, setChosen] = useState<string>();
  return (
    <Loaded query={query} height={320}>
      {({ reports }) => {
        const shown = chosen ?? reports[0]?.id;
        if (!shown)
          return (
            <Card>
              <Empty icon={<AuditIcon />} title="No audit yet">
                Run one to see how precise searches are. {scheduleInWords(profile)}
              </Empty>
            </Card>
          );
        const open = ({ id, created_at }: AuditSummary): ReactElement => (
          <Button
            size="small"
            aria-pressed={id === shown}
            variant={id === shown ? "outlined" : "text"}
            onClick={() => setChosen(id === reports[0]?.id ? undefined : id)}
          >
            {moment(created_at)}
          </Button>
        );
        return (
          <>
            <Panel
              title="Precision@100 over time"
              about={`The bars are 95% confidence intervals. ${scheduleInWords(profile)}`}
            >
              <PrecisionChart audits={reports} target={profile.precision_target} />
            </Panel>
            <PagedList resource="audits" filter={{ profile: name }} perPage={5} empty={null}>
              <DataTable bulkActionButtons={false} rowClick={false}>
                <Column label="Audit" render={open} />
                <Column label="Index" render={({ index }) => index} />
                <Column label="Plan" render={({ plan }) => PLAN_NAMES[plan.name]} />
                <Column label="Queries" align="right" render={({ queries }) => count(queries)} />
                <Column
                  label="Precision"
                  align="right"
                  render={(audit) => precision(audit.precision)}
                />
                <Column
                  label="Median"
                  align="right"
                  render={({ latency_ms }) => millis(latency_ms.p50)}
                />
                <Column label="Target" align="right" render={verdictOf} />
              </DataTable>
            </PagedList>
            <AuditDetail profile={name} id={shown} />
          </>
        );
      }}
    </Loaded>
  );
}

export const Audits = (): ReactElement => (
  <ProfileScreen
    title="Audits"
    about="How many of the true nearest products searches find, measured on your own index."
    actions={(profile) => (
      <>
        <ScheduleButton profile={profile} />
        <RunButton profile={profile.name} />
      </>
    )}
  >
    {(profile) => (
      <>
        <RunningJobs profile={profile.name} types={["audit", "tune"]} />
        <History profile={profile} />
      </>
    )}
  </ProfileScreen>
);
