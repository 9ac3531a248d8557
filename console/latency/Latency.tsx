import SpeedIcon from "@mui/icons-material/Speed";
import { Card } from "@mui/material";
import { type ReactElement, useState } from "react";
import { useStore } from "react-admin";
import type { Latency as History } from "../api/types.ts";
import { Choice } from "../layout/Choice.tsx";
import { count, percent, rough } from "../layout/format.ts";
import { Columns, Panel, Screen } from "../layout/Screen.tsx";
import { Select } from "../layout/Select.tsx";
import { Empty, Loaded } from "../layout/states.tsx";
import { Headline } from "./Headline.tsx";
import { Sidecars } from "./Sidecars.tsx";
import { Stages } from "./Stages.tsx";
import { PercentileChart, TimeChart } from "./TimeCharts.tsx";
import { KINDS, type Kind, STAGES, type Time, useLatency, useSidecars } from "./useLatency.ts";

/** No name has a star. */
const ALL_SIDECARS = "*";

const RANGES: [History["range"], string][] = [
  ["15m", "15 min"],
  ["1h", "1 h"],
  ["6h", "6 h"],
  ["24h", "24 h"],
  ["7d", "7 d"],
  ["30d", "30 d"],
];

function Charts({ latency }: { latency: History }): ReactElement {
  const [time, setTime] = useState<Time>("total");
  const { ms } = latency.overall;
  if (!ms) {
    return (
      <Card>
        <Empty icon={<SpeedIcon />} title="No such requests in this time">
          Send a search through the sidecar, or choose a longer time.
        </Empty>
      </Card>
    );
  }
  return (
    <>
      <Panel
        title="Over time"
        actions={
          <Choice<Time>
            label="Stage"
            value={time}
            onChange={setTime}
            options={[["total", "Total"], ...STAGES]}
          />
        }
      >
        <PercentileChart latency={latency} time={time} height={260} />
      </Panel>
      <Panel title="Where the time goes">
        <Stages ms={ms} />
      </Panel>
      <Columns least={340}>
        <Panel title="Throughput and errors">
          <TimeChart
            label="Requests and errors a second"
            latency={latency}
            format={(value) => `${rough(value)}/s`}
            series={{
              Requests: (point) => point.per_second,
              Errors: ({ errors, requests, per_second }) =>
                requests && (per_second * errors) / requests,
            }}
          />
        </Panel>
        <Panel title="Images waiting for the model">
          <TimeChart
            label="Queue depth"
            latency={latency}
            format={rough}
            series={{ Images: (point) => point.queue_depth }}
          />
        </Panel>
        <Panel title="Image cache hits">
          <TimeChart
            label="Cache hit rate"
            latency={latency}
            format={percent}
            series={{ Hits: (point) => point.cache_hit_rate }}
          />
        </Panel>
      </Columns>
    </>
  );
}

export function Latency(): ReactElement {
  const [range, setRange] = useStore<History["range"]>("latency.range", "15m");
  const [kind, setKind] = useStore<Kind | "all">("latency.kind", "all");
  const [chosen, setChosen] = useState(ALL_SIDECARS);
  const fleet = useSidecars();
  const names = fleet?.sidecars.map(({ name }) => name) ?? [];
  const sidecar = names.find((name) => name === chosen);
  const query = useLatency(range, kind === "all" ? undefined : kind, sidecar);
  const kinds = (Object.keys(KINDS) as Kind[]).map((each): [Kind, string] => [
    each,
    `${KINDS[each]} (${count(query.data?.kinds[each])})`,
  ]);
  const filters = (
    <>
      {names.length > 0 && (
        <Select<string>
          label="Sidecar"
          value={sidecar ?? ALL_SIDECARS}
          onChange={setChosen}
          options={[[ALL_SIDECARS, "All together"], ...names]}
          sx={{ width: 220 }}
        />
      )}
      <Select<Kind | "all">
        label="Requests"
        value={kind}
        onChange={setKind}
        options={[["all", "All from clients"], ...kinds]}
        sx={{ width: 270 }}
      />
      <Choice<History["range"]> label="Time" value={range} onChange={setRange} options={RANGES} />
    </>
  );
  return (
    <Screen title="Latency" actions={filters}>
      <Loaded query={query} height={400}>
        {(latency) => (
          <>
            <Card sx={{ p: 2 }}>
              <Headline latency={latency} />
            </Card>
            <Charts latency={latency} />
          </>
        )}
      </Loaded>
      {fleet && names.length > 0 && <Sidecars {...fleet} />}
    </Screen>
  );
}
