export interface Dye {
  base: string;
  /** Ribbing, linings and straps. */
  trim: string;
  /** What patterns are printed in. */
  print: string;
}

export const colours = {
  black: { base: "#2a2a2e", trim: "#18181b", print: "#b9b9c0" },
  white: { base: "#f7f6f2", trim: "#d9d7d0", print: "#9aa3b2" },
  grey: { base: "#8f9399", trim: "#6b6f75", print: "#e4e6e9" },
  beige: { base: "#d9c4a0", trim: "#b8a078", print: "#faf3e4" },
  brown: { base: "#7a4b2c", trim: "#56331c", print: "#d9b48c" },
  red: { base: "#c8252f", trim: "#921820", print: "#fbe3df" },
  pink: { base: "#f09ab8", trim: "#d07495", print: "#fff0f5" },
  purple: { base: "#71429e", trim: "#502c73", print: "#dcc8f0" },
  blue: { base: "#2a5fb0", trim: "#1c4280", print: "#d5e5fa" },
  green: { base: "#2f8552", trim: "#1f5e39", print: "#d2ecd2" },
  yellow: { base: "#f2ca30", trim: "#cba31a", print: "#fffbe6" },
  orange: { base: "#ea7a22", trim: "#b95a12", print: "#ffe9cf" },
} satisfies Record<string, Dye>;

interface Tile {
  size: number;
  motif(dye: Dye): string;
}

export const patterns = {
  plain: { size: 40, motif: () => "" },
  striped: {
    size: 18,
    motif: ({ print }) => `<rect y="6" width="18" height="5" fill="${print}"/>`,
  },
  dotted: {
    size: 28,
    motif: ({ print }) =>
      `<g fill="${print}"><circle cx="7" cy="7" r="4"/><circle cx="21" cy="21" r="4"/></g>`,
  },
  checked: {
    size: 40,
    motif: ({ print, trim }) => `
      <path d="M0,10 H40" stroke="${trim}" stroke-width="16" opacity=".65"/>
      <path d="M10,0 V40" stroke="${trim}" stroke-width="16" opacity=".65"/>
      <path d="M0,30 H40 M30,0 V40" stroke="${print}" stroke-width="2" opacity=".85"/>`,
  },
  floral: { size: 56, motif: (dye) => flower(14, 14, 1, dye) + flower(42, 42, 0.8, dye) },
  zigzag: {
    size: 24,
    motif: ({ print }) =>
      `<path d="M-12,6 L0,18 12,6 24,18 36,6" fill="none" stroke="${print}" stroke-width="3.5"/>`,
  },
} satisfies Record<string, Tile>;

export type Colour = keyof typeof colours;
export type Pattern = keyof typeof patterns;

/** Defines the paint `url(#fabric)`. */
export function fabric(colour: Colour, pattern: Pattern): string {
  const { size, motif }: Tile = patterns[pattern];
  const dye = colours[colour];
  return `<pattern id="fabric" width="${size}" height="${size}" patternUnits="userSpaceOnUse">
    <rect width="${size}" height="${size}" fill="${dye.base}"/>${motif(dye)}</pattern>`;
}

function flower(x: number, y: number, scale: number, { print, trim }: Dye): string {
  const petals = [0, 72, 144, 216, 288].map(
    (angle) => `<ellipse cy="-6" rx="3.6" ry="5" transform="rotate(${angle})" fill="${print}"/>`,
  );
  return `<g transform="translate(${x} ${y}) scale(${scale}) rotate(${x})">
    <path d="M5,5 Q16,4 17,13 Q7,15 5,5" fill="${trim}"/>${petals.join("")}
    <circle r="2.6" fill="${trim}"/></g>`;
}
