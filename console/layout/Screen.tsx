import { Box, Card, Stack, Typography } from "@mui/material";
import { type ReactElement, type ReactNode, useEffect } from "react";

export interface Heading {
  title: string;
  /** One sentence, for someone who has not read the docs. */
  about?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

function Header({ title, about, actions, level }: Heading & { level: "h1" | "h2" }): ReactElement {
  return (
    <Stack direction="row" sx={{ gap: 1.5, flexWrap: "wrap", alignItems: "flex-start" }}>
      <Box sx={{ flex: "1 1 260px", minWidth: 0 }}>
        <Typography variant={level} sx={{ overflowWrap: "anywhere" }}>
          {title}
        </Typography>
        {about && (
          <Typography variant="body2" color="textSecondary" sx={{ mt: 0.5, maxWidth: 760 }}>
            {about}
          </Typography>
        )}
      </Box>
      {actions && (
        <Stack direction="row" sx={{ gap: 1, flexWrap: "wrap", alignItems: "center" }}>
          {actions}
        </Stack>
      )}
    </Stack>
  );
}

export function Screen({ children, ...heading }: Heading): ReactElement {
  useEffect(() => {
    document.title = `${heading.title} · Lookalike`;
  }, [heading.title]);
  return (
    <Stack spacing={2} sx={{ p: { xs: 1, md: 2 }, pt: { xs: 3, md: 3 }, maxWidth: 1500 }}>
      <Header {...heading} level="h1" />
      {children}
    </Stack>
  );
}

export const Panel = ({ children, ...heading }: Heading): ReactElement => (
  <Card component="section" aria-label={heading.title} sx={{ p: 2, minWidth: 0 }}>
    <Stack spacing={2}>
      <Header {...heading} level="h2" />
      {children}
    </Stack>
  </Card>
);

/** Side by side where there is room for each to be `least` pixels wide. */
export const Columns = ({
  least = 420,
  children,
}: {
  least?: number;
  children: ReactNode;
}): ReactElement => (
  <Box
    sx={{
      display: "grid",
      gap: 2,
      gridTemplateColumns: `repeat(auto-fit, minmax(min(${least}px, 100%), 1fr))`,
    }}
  >
    {children}
  </Box>
);
