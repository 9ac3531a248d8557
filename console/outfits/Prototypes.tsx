import { Box, Pagination, Typography } from "@mui/material";
import { type ReactElement, useState } from "react";
import { ofProfile } from "../api/admin.ts";
import { useApi } from "../api/hooks.ts";
import type { OutfitPrototypes } from "../api/types.ts";
import { percent, sentence } from "../layout/format.ts";
import { Panel } from "../layout/Screen.tsx";
import { Loaded } from "../layout/states.tsx";
import { Products } from "../products/Products.tsx";

type Prototype = OutfitPrototypes["prototypes"][number];

const PAGE_SIZE = 8;
const KINDS: Record<Prototype["kind"], string> = {
  compatible: "Pairs that work",
  incompatible: "Pairs that outfits avoid",
};

const Pair = ({
  profile,
  prototype: { words, share, lift, examples },
}: {
  profile: string;
  prototype: Prototype;
}): ReactElement => (
  <Box sx={{ p: 1.5, border: 1, borderColor: "divider", borderRadius: 1 }}>
    <Products profile={profile} products={(examples[0] ?? []).map((id) => ({ id }))} least={84} />
    <Typography variant="body2" sx={{ mt: 1, overflowWrap: "anywhere" }}>
      {sentence(words)}
    </Typography>
    <Typography variant="caption" color="textSecondary">
      {share === 0
        ? "In no outfit"
        : `${percent(share)} of pairs, ${lift?.toFixed(2)} times chance`}
    </Typography>
  </Box>
);

function Kind({
  profile,
  title,
  prototypes,
}: {
  profile: string;
  title: string;
  prototypes: Prototype[];
}): ReactElement {
  const [page, setPage] = useState(1);
  const pages = Math.ceil(prototypes.length / PAGE_SIZE);
  return (
    <Panel
      title={title}
      actions={
        pages > 1 && (
          <Pagination
            aria-label={title}
            size="small"
            page={page}
            count={pages}
            onChange={(_, next) => setPage(next)}
          />
        )
      }
    >
      <Box
        sx={{
          display: "grid",
          gap: 2,
          gridTemplateColumns: "repeat(auto-fill, minmax(220px, 1fr))",
        }}
      >
        {prototypes.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map((prototype) => (
          <Pair key={JSON.stringify(prototype)} profile={profile} prototype={prototype} />
        ))}
      </Box>
    </Panel>
  );
}

export const Prototypes = ({ profile }: { profile: string }): ReactElement => (
  <Loaded
    query={useApi<OutfitPrototypes>(ofProfile(profile, "outfits", "prototypes"))}
    height={420}
  >
    {({ model, prototypes }) =>
      Object.entries(KINDS).map(([kind, title]) => {
        const own = prototypes.filter((each) => each.kind === kind);
        return (
          own.length > 0 && (
            <Kind key={`${model} ${kind}`} profile={profile} title={title} prototypes={own} />
          )
        );
      })
    }
  </Loaded>
);
