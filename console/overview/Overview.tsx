import { Alert } from "@mui/material";
import type { ReactElement } from "react";
import { useProfiles } from "../api/profiles.ts";
import { Headline } from "../latency/Headline.tsx";
import { PercentileChart } from "../latency/TimeCharts.tsx";
import { useLatency } from "../latency/useLatency.ts";
import { NoProfile } from "../layout/ProfileScreen.tsx";
import { Panel, Screen } from "../layout/Screen.tsx";
import { Loaded } from "../layout/states.tsx";
import { ProfileSummary } from "./ProfileSummary.tsx";

export function Overview(): ReactElement {
  const latency = useLatency("15m");
  const { model } = latency.data ?? {};
  return (
    <Screen title="Overview">
      {model?.state === "failed" && (
        <Alert severity="error">
          The model cannot run, so photos wait. Other searches go on. {model.error}
        </Alert>
      )}
      {model?.state === "loading" && (
        <Alert severity="info">The model is loading. The first start downloads it.</Alert>
      )}
      <Loaded query={useProfiles()} height={240}>
        {({ profiles }) =>
          profiles.length === 0 ? (
            <NoProfile />
          ) : (
            profiles.map((each) => <ProfileSummary key={each.name} profile={each} />)
          )
        }
      </Loaded>
      <Panel title="Traffic" about="All requests through the sidecar in the last 15 minutes.">
        <Loaded query={latency}>
          {(data) => (
            <>
              <Headline latency={data} />
              {data.overall.requests > 0 && (
                <PercentileChart latency={data} time="total" height={180} />
              )}
            </>
          )}
        </Loaded>
      </Panel>
    </Screen>
  );
}
