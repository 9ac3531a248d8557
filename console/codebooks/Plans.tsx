import {
  Alert,
  Button,
  Chip,
  Table,
  TableBody,
  TableCell,
  TableContainer,
  TableHead,
  TableRow,
} from "@mui/material";
import { type ReactElement, useState } from "react";
import { ofProfile, withQuery } from "../api/admin.ts";
import { useApi } from "../api/hooks.ts";
import { usePrecision } from "../api/profiles.ts";
import type { Point, PrecisionStatus, TuningReport, TuningSummary } from "../api/types.ts";
import { startJob } from "../jobs/hooks.ts";
import { ActionButton, ActionDialog } from "../layout/ActionDialog.tsx";
import { millis, moment, precision, sentence } from "../layout/format.ts";
import { Columns, Panel } from "../layout/Screen.tsx";
import { Select } from "../layout/Select.tsx";
import { Empty, Loaded } from "../layout/states.tsx";
import { ParetoChart, pointName } from "./ParetoChart.tsx";

const SETTINGS = ["codebook", "share", "t", "oversample"] as const;
const LISTED_TUNINGS = 30;

function Measured({
  profile,
  report,
  status,
}: {
  profile: string;
  report: TuningReport;
  status?: PrecisionStatus;
}): ReactElement {
  const { index, points, codebooks, advice } = report;
  const target = status?.target ?? report.target;
  const [picked, setPicked] = useState<Point>();
  const isInUse = ({ name, plan }: Point): boolean =>
    name === status?.plan.name && SETTINGS.every((key) => plan?.[key] === status.plan[key]);
  const pick = (point: Point): void => setPicked(point.plan && point);
  const notes = [
    ...codebooks.flatMap(({ codebook, reason }) =>
      reason ? `This tuning chose no plan for codebook ${codebook}: ${reason}.` : [],
    ),
    ...(advice ? [sentence(advice.message)] : []),
  ];
  return (
    <>
      <Columns least={440}>
        <ParetoChart points={points} target={target} isInUse={isInUse} onPick={pick} />
        <TableContainer sx={{ maxHeight: 320 }} tabIndex={0}>
          <Table
            aria-label="Plans"
            stickyHeader
            sx={{ "& th": { bgcolor: "background.paper" }, "& td, & th": { px: 1, py: 0.5 } }}
          >
            <TableHead>
              <TableRow>
                <TableCell>Plan</TableCell>
                {["Precision", "Median", "Use"].map((label) => (
                  <TableCell key={label} align="right">
                    {label}
                  </TableCell>
                ))}
              </TableRow>
            </TableHead>
            <TableBody>
              {points
                .toSorted((a, b) => b.precision.mean - a.precision.mean)
                .map((point) => (
                  <TableRow key={pointName(point)} sx={{ height: 40 }}>
                    <TableCell>{pointName(point)}</TableCell>
                    <TableCell
                      align="right"
                      sx={{ color: point.precision.mean < target ? "error.main" : undefined }}
                    >
                      {precision(point.precision.mean)}
                    </TableCell>
                    <TableCell align="right" sx={{ whiteSpace: "nowrap" }}>
                      {millis(point.latency_ms.p50)}
                    </TableCell>
                    <TableCell align="right">
                      {isInUse(point) ? (
                        <Chip label="in use" color="secondary" />
                      ) : (
                        point.plan && (
                          <Button size="small" onClick={() => pick(point)}>
                            Apply
                          </Button>
                        )
                      )}
                    </TableCell>
                  </TableRow>
                ))}
            </TableBody>
          </Table>
        </TableContainer>
      </Columns>
      {notes.map((note) => (
        <Alert key={note} severity="info" role="status">
          {note}
        </Alert>
      ))}
      {picked && (
        <ActionDialog
          title="Apply this plan"
          about={`${pointName(picked)}. It is checked on new queries first, and goes into use only if it holds the target of ${target}.`}
          confirm="Apply"
          act={() => startJob("tune", profile, { index, plan: picked.plan })}
          onClose={() => setPicked(undefined)}
        >
          {picked.precision.mean < target && (
            <Alert severity="warning">
              It measured {precision(picked.precision.mean)}, so expect a refusal unless you lower
              the target under Thresholds.
            </Alert>
          )}
        </ActionDialog>
      )}
    </>
  );
}

export function Plans({ profile }: { profile: string }): ReactElement {
  const tunings = useApi<{ reports: TuningSummary[] }>(
    withQuery(ofProfile(profile, "tunings"), { size: LISTED_TUNINGS }),
  );
  const { reports = [] } = tunings.data ?? {};
  const [chosen, setChosen] = useState<string>();
  const id = reports.find((each) => each.id === chosen)?.id ?? reports[0]?.id;
  const report = useApi<TuningReport>(id && ofProfile(profile, "tunings", id));
  const statuses = usePrecision(profile).data?.indices;
  const actions = (
    <>
      {reports.length > 1 && (
        <Select
          label="Tuning"
          value={`${id}`}
          onChange={(picked) => setChosen(picked === reports[0]?.id ? undefined : picked)}
          options={reports.map((each) => [each.id, `${moment(each.created_at)}, ${each.index}`])}
          sx={{ maxWidth: 300 }}
        />
      )}
      <ActionButton
        label="Tune"
        button={{ variant: "outlined" }}
        title="Tune"
        about="Measures plans on the cluster, and puts to use the fastest that holds the precision target."
        confirm="Start"
        act={() => startJob("tune", profile)}
      />
    </>
  );
  return (
    <Panel
      title="Precision against speed"
      about="Each point is a plan that was measured on your cluster. Click one to apply it."
      actions={actions}
    >
      <Loaded query={tunings} height={320}>
        {() =>
          id ? (
            <Loaded query={report} height={320}>
              {(data) => (
                <Measured
                  profile={profile}
                  report={data}
                  status={statuses?.find(({ index }) => index === data.index)}
                />
              )}
            </Loaded>
          ) : (
            <Empty title="Not tuned yet">
              Tuning starts by itself on a large index. You can start it on any.
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
