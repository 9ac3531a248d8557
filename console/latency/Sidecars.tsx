import { Box, Chip, Table, TableBody, TableCell, TableHead, TableRow } from "@mui/material";
import type { ReactElement } from "react";
import type { SidecarList } from "../api/types.ts";
import { Panel } from "../layout/Screen.tsx";

type Sidecar = SidecarList["sidecars"][number];

function State({ alive, problem }: Sidecar): ReactElement {
  if (!alive) return <Chip size="small" variant="outlined" label="Gone" />;
  if (!problem) return <Chip size="small" variant="outlined" color="success" label="Alive" />;
  return (
    <>
      <Chip size="small" color="error" label="Out of step" /> {problem}
    </>
  );
}

export const Sidecars = ({ snapshot: latest, sidecars }: SidecarList): ReactElement => (
  <Panel title="Sidecars" about="A snapshot is the primary's profiles and models at one moment.">
    <Box role="group" aria-label="Table of sidecars" tabIndex={0} sx={{ overflowX: "auto" }}>
      <Table aria-label="Sidecars" size="small">
        <TableHead>
          <TableRow>
            {["Name", "Role", "State", "Snapshot", "Release"].map((heading) => (
              <TableCell key={heading}>{heading}</TableCell>
            ))}
          </TableRow>
        </TableHead>
        <TableBody>
          {sidecars.map((sidecar) => (
            <TableRow key={sidecar.name}>
              <TableCell component="th" scope="row">
                {sidecar.name}
              </TableCell>
              <TableCell>{sidecar.role === "primary" ? "Primary" : "Follower"}</TableCell>
              <TableCell>
                <State {...sidecar} />
              </TableCell>
              <TableCell>
                {sidecar.snapshot || "None"}
                {sidecar.snapshot < latest && ` (latest: ${latest})`}
              </TableCell>
              <TableCell>{sidecar.release}</TableCell>
            </TableRow>
          ))}
        </TableBody>
      </Table>
    </Box>
  </Panel>
);
