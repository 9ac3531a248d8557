import { both, buttons, cord, folds, line, panel, type Shape, solid, stitches } from "./strokes.ts";

const tShirt: Shape = {
  category: "t-shirt",
  basePrice: 18,
  draw: ({ trim }) => [
    panel(both("M92,72 C122,84 146,122 166,160 L114,188 L86,146 Z")),
    solid("M-40,52 Q0,62 40,52 L40,104 L-40,104 Z", trim),
    panel(both("M0,92 Q34,90 40,52 L94,72 Q84,112 90,152 Q84,250 94,346 Q50,356 0,355")),
    cord("M-39,55 Q-33,91 0,91 Q33,91 39,55", trim, 7),
    stitches(both("M160,153 L111,179 M91,337 Q50,347 0,346")),
    folds(both("M84,156 Q68,186 64,226 M80,270 Q62,296 58,330 M100,150 L120,132")),
  ],
};

const hoodie: Shape = {
  category: "hoodie",
  basePrice: 48,
  draw: ({ trim, print }) => [
    solid(both("M126,322 L156,318 L156,350 L130,353 Z"), trim),
    panel(both("M84,98 C140,112 156,200 164,304 L158,324 L124,328 Q108,250 84,180 Z")),
    solid(both("M0,330 L84,330 L82,364 Q40,369 0,368"), trim),
    panel(both("M0,80 L46,82 L90,100 Q82,140 90,184 L93,318 L85,338 Q40,344 0,343")),
    panel(both("M0,22 C38,22 62,52 62,84 Q52,114 0,130")),
    solid(both("M0,44 C24,44 38,62 36,80 Q28,104 0,122"), trim),
    folds(both("M0,54 Q24,58 24,80 L4,110")),
    panel(both("M0,248 L46,248 Q50,282 70,294 L66,324 L0,324")),
    stitches(both("M0,254 L41,254 Q45,286 64,297")),
    cord("M-15,114 Q-20,150 -16,186 M15,114 Q21,146 18,176", print, 3),
    folds(both("M84,186 L68,226 M118,226 L146,214 M126,292 L152,282")),
  ],
};

const jacket: Shape = {
  category: "jacket",
  basePrice: 95,
  draw: ({ trim }) => [
    panel(both("M88,62 C124,66 138,160 154,328 L116,336 Q104,230 80,150 Z")),
    solid("M-34,34 Q0,28 34,34 L50,350 L-50,350 Z", trim),
    solid("M-30,52 Q0,46 30,52 L20,220 L-20,220 Z", "#e8e2d6"),
    panel("M32,42 L94,64 Q84,120 88,156 Q74,230 98,356 L34,366 Q8,360 -6,290 L-6,206 Z"),
    panel("M-32,42 L-94,64 Q-84,120 -88,156 Q-74,230 -98,356 L-34,366 Q-4,360 8,284 L8,206 Z"),
    solid(both("M30,34 L44,42 L60,84 L44,92 L62,104 Q40,164 0,210 Q10,120 30,34 Z"), trim),
    solid(both("M36,272 L80,268 L82,286 L37,290 Z"), trim),
    cord("M50,150 L76,147", trim, 5),
    buttons(-1, [228, 270], "#d8b866", 5),
    ...[-141, 141].map((x) => buttons(x, [300, 310, 320], "#d8b866", 2.4)),
    line(both("M56,180 L54,268")),
    folds(both("M80,170 Q66,214 72,256 M108,204 L134,196")),
  ],
};

const dress: Shape = {
  category: "dress",
  basePrice: 70,
  draw: ({ trim }) => [
    panel(
      both("M0,150 L40,150 C72,196 106,286 128,358 Q110,376 86,370 Q66,386 42,378 Q22,388 0,383"),
    ),
    folds(both("M10,174 Q28,280 42,372 M26,174 Q62,270 85,364")),
    solid("M-26,24 Q0,38 26,24 L26,80 L-26,80 Z", trim),
    panel(both("M0,74 Q24,66 26,20 L47,24 Q44,64 57,82 Q54,118 40,156 L0,156")),
    line(both("M44,66 Q26,96 22,148")),
    solid("M-42,146 Q0,151 42,146 L43,161 Q0,166 -43,161 Z", trim),
    solid(both("M0,156 L23,143 Q29,156 23,169 Z M2,158 L20,200 L10,203 Z"), trim),
    buttons(0, [156], trim, 5),
  ],
};

const trousers: Shape = {
  category: "trousers",
  basePrice: 55,
  draw: ({ trim }) => [
    panel(both("M0,40 L62,38 Q80,84 78,134 L80,376 L26,378 Q16,240 0,142")),
    solid("M-60,22 Q0,28 60,22 L63,42 Q0,48 -63,42 Z", trim),
    cord(both("M26,26 L27,46 M52,24 L54,44"), trim, 3),
    buttons(0, [35]),
    line(`M0,46 L0,142 ${both("M36,46 Q42,76 72,80")}`),
    stitches(`M13,48 L13,100 Q13,114 0,118 ${both("M31,47 Q38,81 72,85 M28,366 L78,364")}`),
    folds(both("M6,134 L32,118 M46,126 L53,356 M24,236 L42,246")),
  ],
};

const skirt: Shape = {
  category: "skirt",
  basePrice: 42,
  draw: ({ trim }) => [
    panel(
      both(
        "M0,96 L62,94 C92,140 128,240 150,306 L118,322 L106,318 L72,334 L62,329 L24,340 L18,335 L0,338",
      ),
    ),
    folds(both("M12,124 L20,328 M32,122 L63,322 M52,118 L106,312")),
    line(both("M9,102 L18,335 M27,102 L62,329 M46,100 L106,318")),
    solid("M-58,72 Q0,62 58,72 L58,90 L-58,90 Z", trim),
    solid("M-59,72 Q0,84 59,72 L63,98 Q0,110 -63,98 Z", trim),
    stitches("M-59,93 Q0,105 59,93"),
    buttons(-10, [91]),
    buttons(10, [91]),
  ],
};

export const clothes: Shape[] = [tShirt, hoodie, jacket, dress, trousers, skirt];
