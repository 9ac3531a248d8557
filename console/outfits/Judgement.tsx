import { Alert, Typography } from "@mui/material";
import type { ReactElement } from "react";
import type { OutfitJudgement } from "../api/types.ts";
import { Figure, Figures } from "../layout/Figure.tsx";
import { percent } from "../layout/format.ts";
import { Products } from "../products/Products.tsx";

interface Props {
  profile: string;
  judgement: OutfitJudgement;
  onSwap(out: string, into: string): void;
}

export function Judgement({ profile, judgement, onSwap }: Props): ReactElement {
  const { score, style, prototype, clash, discordant, swaps } = judgement;
  const offered = swaps.map((swap) => ({
    index: swap.index,
    id: swap.id,
    note: `scores ${swap.score.toFixed(2)}`,
  }));
  return (
    <>
      <Figures>
        <Figure
          label="Score"
          value={score.toFixed(2)}
          tone={score < 0.5 ? "warning" : "success"}
          note="a random pair has 0.5"
        />
        {style && (
          <Figure label="Style" value={style.name} note={`${percent(style.confidence)} sure`} />
        )}
      </Figures>
      <Typography variant="body2">
        Its weakest pair is nearest to <b>{prototype.words}</b>
        {clash && (
          <>
            , and nearer still to a clash: <b>{clash.words}</b>
          </>
        )}
        .
      </Typography>
      {discordant && (
        <Alert severity="info" role="status">
          To improve it, change the outlined piece's {discordant.attribute}
          {discordant.value && ` from ${discordant.value}`} to {discordant.better.join(" or ")}.
        </Alert>
      )}
      {swaps.length > 0 && <Typography variant="h3">Swap in</Typography>}
      {swaps[0]?.advised === false && (
        <Typography variant="body2" color="textSecondary">
          No such product would help, but these raise the score in other ways.
        </Typography>
      )}
      {swaps.length > 0 && (
        <Products
          profile={profile}
          products={offered}
          least={88}
          onPick={({ id }) => onSwap(`${swaps.find((swap) => swap.id === id)?.replaces}`, id)}
        />
      )}
    </>
  );
}
