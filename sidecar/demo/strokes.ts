import type { Dye } from "./fabrics.ts";

/** Drawn on a square from x = -200 to 200 and y = 0 to 400, so that x = 0 is the centre line. */
export interface Shape {
  category: string;
  basePrice: number;
  /** SVG elements, back to front. */
  draw(dye: Dye): string[];
}

const OUTLINE = `stroke="#000" stroke-opacity=".42" stroke-width="1.3"`;

/** What the strokes below refer to, beside the fabric. */
export const lighting = `
  <linearGradient id="roundness" y2=".12">
    <stop offset="0" stop-color="#000" stop-opacity=".16"/>
    <stop offset=".28" stop-color="#000" stop-opacity="0"/>
    <stop offset=".3" stop-color="#fff" stop-opacity="0"/>
    <stop offset=".42" stop-color="#fff" stop-opacity=".08"/>
    <stop offset=".6" stop-color="#fff" stop-opacity="0"/>
    <stop offset=".62" stop-color="#000" stop-opacity="0"/>
    <stop offset="1" stop-color="#000" stop-opacity=".24"/>
  </linearGradient>
  <filter id="soft" x="-50%" y="-100%" width="200%" height="300%">
    <feGaussianBlur stdDeviation="2.4"/>
  </filter>`;

/** A path with its mirror image. Points must be absolute, and written as `x,y`. */
export function both(path: string): string {
  return `${path} ${path.replace(/(-?[\d.]+),/g, (_, x: string) => `${-Number(x)},`)}`;
}

export function solid(path: string, paint: string): string {
  return `<path d="${path}" fill="${paint}"/><path d="${path}" fill="url(#roundness)" ${OUTLINE}/>`;
}

export function panel(path: string): string {
  return solid(path, "url(#fabric)");
}

export function line(path: string, paint = "#0006", width = 1.2): string {
  return `<path d="${path}" fill="none" stroke="${paint}" stroke-width="${width}"/>`;
}

/** A band with an edge, which stays visible on any background. */
export function cord(path: string, paint: string, width: number): string {
  return line(path, "#0007", width + 2) + line(path, paint, width);
}

export function stitches(path: string): string {
  return `<g stroke-dasharray="3.5 3.5">${line(path, "#0006", 2)}${line(path, "#fffa", 1)}</g>`;
}

export function folds(path: string): string {
  return `<g filter="url(#soft)">${line(path, "#0004", 4)}</g>`;
}

export function buttons(x: number, ys: number[], paint = "#d8b866", radius = 3.6): string {
  return ys
    .map((y) => `<circle cx="${x}" cy="${y}" r="${radius}" fill="${paint}" ${OUTLINE}/>`)
    .join("");
}

export function groundShadow(y: number, halfWidth: number): string {
  return `<ellipse cy="${y}" rx="${halfWidth}" ry="7" fill="#0003" filter="url(#soft)"/>`;
}
