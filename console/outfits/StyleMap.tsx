import { Box, Button } from "@mui/material";
import { type ReactElement, useState } from "react";
import { ofProfile, withQuery } from "../api/admin.ts";
import { outdatedOnlyBy } from "../api/freshness.ts";
import { useApi } from "../api/hooks.ts";
import type { OutfitMap } from "../api/types.ts";
import { Panel } from "../layout/Screen.tsx";
import { Empty, Loaded } from "../layout/states.tsx";
import { cardOf, useCards } from "../products/Products.tsx";
import { Thumbnail } from "../products/Thumbnail.tsx";

const [COLUMNS, ROWS] = [20, 12];
/** How many squares a product may move to find a free one. */
const REACH = 2;

type Point = OutfitMap["points"][number];

const SQUARES = Array.from({ length: COLUMNS * ROWS }, (_, at) => ({
  column: at % COLUMNS,
  row: Math.floor(at / COLUMNS),
}));

/** By grid area. Each product takes the nearest free square, so that no photo covers another. */
function onGrid(points: Point[]): Map<string, Point> {
  function stretched(axis: "x" | "y", steps: number): (point: Point) => number {
    const values = points.map((point) => point[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return (point) => ((steps - 1) * (point[axis] - least)) / (most - least || 1);
  }
  const [columnOf, rowOf] = [stretched("x", COLUMNS), stretched("y", ROWS)];
  const taken = new Map<string, Point>();
  for (const point of points) {
    const [nearest] = SQUARES.map(({ column, row }) => ({
      area: `${row + 1} / ${column + 1}`,
      distance: Math.hypot(column - columnOf(point), row - rowOf(point)),
    }))
      .filter(({ area, distance }) => distance <= REACH && !taken.has(area))
      .sort((a, b) => a.distance - b.distance);
    if (nearest) taken.set(nearest.area, point);
  }
  return taken;
}

function Squares({
  profile,
  points,
}: { profile: string } & Pick<OutfitMap, "points">): ReactElement {
  const squares = onGrid(points);
  return (
    <Loaded query={useCards(profile, [...squares.values()])} height={520}>
      {(cards) => (
        <Box
          sx={{
            display: "grid",
            gap: "2px",
            gridTemplateColumns: `repeat(${COLUMNS}, minmax(0, 1fr))`,
            gridTemplateRows: `repeat(${ROWS}, 1fr)`,
          }}
        >
          {[...squares].map(([gridArea, point]) => {
            const card = cardOf(cards, point);
            const label = [card?.title ?? point.id, point.style].filter(Boolean).join(": ");
            return (
              <div key={gridArea} style={{ gridArea }} title={label}>
                <Thumbnail url={card?.images[0]?.url} size={128} alt={label} />
              </div>
            );
          })}
        </Box>
      )}
    </Loaded>
  );
}

export function StyleMap({ profile }: { profile: string }): ReactElement {
  const [seed, setSeed] = useState(1);
  const query = useApi<OutfitMap>(
    withQuery(ofProfile(profile, "outfits", "map"), { seed }),
    outdatedOnlyBy("train_outfits", "activate_outfits"),
  );
  return (
    <Panel
      title="Style map"
      about="Products drawn at random. Those that lie close together are worn with the same things."
      actions={<Button onClick={() => setSeed(seed + 1)}>Draw others</Button>}
    >
      <Loaded query={query} height={520}>
        {({ points }) =>
          points.length > 0 ? (
            <Squares profile={profile} points={points} />
          ) : (
            <Empty title="No product has a photo" />
          )
        }
      </Loaded>
    </Panel>
  );
}
