import { z } from "zod";
import { AUDIT_DEFAULTS } from "./audit-defaults.ts";

export const profileName = z
  .string()
  .regex(/^[a-z0-9][a-z0-9._-]{0,99}$/i, "expected up to 100 letters, digits, dots, dashes or _");

export const indexPattern = z
  .string()
  .max(255)
  .regex(
    /^(?![-_+])[^\\/?"<>|,#:\sA-Z]+$/,
    "expected an index or alias name in lower case, where * stands for anything",
  );

export const fieldPath = z
  .string()
  .max(200)
  .regex(/^[^.*,\\]+(\.[^.*,\\]+)*$/, "expected a field name, or a dotted path to one")
  .refine((path) => !/^lookalike(\.|$)/.test(path), "lookalike is the sidecar's own field");

export const modelName = z.string().min(1).max(1_000);

export const urlTemplate = z
  .string()
  .regex(
    /^https?:\/\/[^/{}]+\/.*\{value\}/,
    "expected an http(s) URL with {value} in its path or query",
  );

/** A field's name in the stored shape, where a dot would start an object. */
export const fieldKey = (path: string): string => path.replaceAll(".", "__");

const auditSettings = z
  .strictObject({
    every_hours: z
      .number()
      .min(0)
      .max(8_760)
      .describe("Between audits. 0 runs none on a schedule."),
    real_searches: z.int().min(0).max(1_000).describe("How many to keep for audits. 0 keeps none."),
    automatic: z.boolean().describe("Whether audits and tuning start by themselves."),
  })
  .partial();

export const auditSettingsOf = ({ audits }: Profile): Required<z.infer<typeof auditSettings>> => ({
  ...AUDIT_DEFAULTS,
  ...audits,
});

export const profileDefinition = z
  .strictObject({
    name: profileName.optional().describe("Ignored, so that a profile can be read and put back."),
    indices: z.array(indexPattern).min(1).max(100),
    images: z.array(fieldPath).min(1).max(8).optional(),
    model: modelName
      .optional()
      .describe(
        "A hub id, a preset, a folder or an ONNX file. Left out, a profile keeps its model, and a new one gets the default.",
      ),
    url_template: urlTemplate.optional(),
    slots: z.int().min(1).max(16).default(8).describe("Images used from each image field."),
    vector: z
      .strictObject({
        field: fieldPath,
        dims: z.int().min(2).max(4096),
        model: modelName
          .optional()
          .describe("The model that made them, so that photos can be searched for."),
      })
      .optional(),
    fields: z
      .strictObject({
        title: fieldPath,
        description: fieldPath,
        category: fieldPath,
        brand: fieldPath,
        color: fieldPath,
        attributes: z.array(fieldPath),
      })
      .partial()
      .optional(),
    precision_target: z.number().min(0.5).max(1).default(0.99),
    audits: auditSettings.optional(),
    color_threshold: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe("The least confidence that gives a color tag. By default the color model's own."),
  })
  .refine(({ images, vector }) => !images !== !vector, "give either images or vector")
  .refine(({ images = [] }) => new Set(images.map(fieldKey)).size === images.length, {
    path: ["images"],
    error: "a field is listed twice",
  })
  .refine(({ vector, model }) => !vector || !model, {
    path: ["model"],
    error: "goes with [images]: name the model of your own vectors in [vector.model]",
  });

export type Profile = z.infer<typeof profileDefinition> & { name: string };

/** As in the cluster, a wildcard leaves out hidden names, which start with a dot. */
export function patternMatches(pattern: string, name: string): boolean {
  const [head = "", ...rest] = pattern.split("*");
  const tail = rest.pop();
  if (tail === undefined) return pattern === name;
  if (!name.startsWith(head) || (name.startsWith(".") && head === "")) return false;
  let at = head.length;
  for (const piece of rest) {
    const found = name.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return name.endsWith(tail) && name.length - tail.length >= at;
}

/** Whether some name matches both. Between two wildcards, only their fixed ends can disagree. */
export function patternsOverlap(a: string, b: string): boolean {
  if (!a.includes("*") || !b.includes("*")) return patternMatches(a, b) || patternMatches(b, a);
  const ends = (pattern: string): [string, string] => [
    pattern.replace(/\*.*/, ""),
    pattern.replace(/.*\*/, ""),
  ];
  const [[headA, tailA], [headB, tailB]] = [ends(a), ends(b)];
  return (
    (headA.startsWith(headB) || headB.startsWith(headA)) &&
    (tailA.endsWith(tailB) || tailB.endsWith(tailA))
  );
}

export const namesIndex = (profile: Profile, name: string): boolean =>
  profile.indices.some((pattern) => patternMatches(pattern, name));
