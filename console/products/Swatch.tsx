import { Box } from "@mui/material";
import type { ReactElement } from "react";

/** As garments have them: CSS's own beige is nearly white, and its brown is red. */
const SHADES = new Map(
  Object.entries({
    black: "#1a1a1a",
    white: "#ffffff",
    grey: "#9096a0",
    beige: "#dcc7a1",
    brown: "#7a4e2d",
    red: "#d1242f",
    pink: "#f49ac1",
    purple: "#8250b5",
    blue: "#2563c9",
    green: "#2f9e55",
    yellow: "#f5d130",
    orange: "#f2842b",
  }),
);

/** A shop's own name counts only if it is one plain word, which the browser may know as a color. */
export const shadeOf = (name: string): string | undefined =>
  SHADES.get(name) ?? /^[a-z]+$/.exec(name.replaceAll(" ", ""))?.[0];

const Swatch = ({ name }: { name: string }): ReactElement => (
  <Box
    component="span"
    style={{ backgroundColor: shadeOf(name) }}
    sx={{
      display: "inline-block",
      flex: "none",
      width: 12,
      height: 12,
      borderRadius: "50%",
      boxShadow: "inset 0 0 0 1px #8888",
      verticalAlign: -1,
    }}
  />
);

export const ColorName = ({ name }: { name: string }): ReactElement => (
  <Box component="span" sx={{ whiteSpace: "nowrap" }}>
    <Swatch name={name} /> {name}
  </Box>
);
