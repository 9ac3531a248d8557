import sharp from "sharp";

export const WOOD = "url(#wood)";
const OUTLINE =
  "M105,60 L50,90 20,160 68,182 85,150 85,345 215,345 215,150 232,182 280,160 250,90 195,60 Q150,100 105,60Z";

export const bytesOf = (hex) => [...Buffer.from(hex.slice(1), "hex")];

/** A T-shirt with faint seams. Without a backdrop it is cut out. */
export function shirt({ cloth, backdrop, logo, stripes }) {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="300" height="400">
    <pattern id="wood" width="60" height="400" patternUnits="userSpaceOnUse">
      <path d="M0,0h30v400h-30z" fill="#a8713c"/><path d="M30,0h30v400h-30z" fill="#c08a50"/>
      <path d="M0,0v400M30,0v400M0,130h30M30,290h30" stroke="#5c3a1c" stroke-width="2"/></pattern>
    <pattern id="stripes" width="300" height="36" patternUnits="userSpaceOnUse">
      <rect width="300" height="13" fill="${stripes}"/></pattern>
    ${backdrop ? `<rect width="300" height="400" fill="${backdrop}"/>` : ""}
    <path d="${OUTLINE}" fill="${cloth}"/>
    ${stripes ? `<path d="${OUTLINE}" fill="url(#stripes)"/>` : ""}
    <path d="${OUTLINE} M98,64 Q150,118 202,64 M85,150 L76,78 M215,150 L224,78 M85,335 H215"
      fill="none" stroke="#808080" stroke-opacity=".18" stroke-width="2"/>
    ${logo ? `<circle cx="185" cy="145" r="13" fill="${logo}"/>` : ""}
  </svg>`;
  return sharp(Buffer.from(svg));
}
