import type { Problem } from "../../catalogue/entries.ts";

export interface FailureGroup {
  kind: "notIndexed" | "failedImages";
  cause: string;
  count: number;
  examples: Omit<Problem, "cause">[];
}

export interface ImportSummary {
  index: string;
  profile: string;
  profileCreated: boolean;
  fields: string[];
  imageFields: string[];
  /** Products and bad lines: `indexed` plus `notIndexed`. */
  read: number;
  indexed: number;
  notIndexed: number;
  /** These two count products that were indexed. */
  failedImages: number;
  withoutImage: number;
  seconds: number;
  warnings: string[];
  failures: FailureGroup[];
  /** The local path or the URL of an early image that could be used. */
  firstImage?: string;
}

const MAX_GROUPS = 50;
const EXAMPLES_KEPT = 100;
const EXAMPLES_PRINTED = 3;

export function recordFailure(
  summary: ImportSummary,
  kind: FailureGroup["kind"],
  { cause: message, id, line, detail }: Problem,
): void {
  const { failures } = summary;
  const groupOf = (cause: string) => failures.find((it) => it.kind === kind && it.cause === cause);
  const general = withoutParticulars(message);
  const cause = groupOf(general) || failures.length < MAX_GROUPS ? general : "Other causes";
  const group = groupOf(cause) ?? { kind, cause, count: 0, examples: [] };
  if (group.count++ === 0) failures.push(group);
  if (group.examples.length < EXAMPLES_KEPT) {
    group.examples.push({ id, line, detail: detail ?? (cause === message ? undefined : message) });
  }
  summary[kind]++;
}

/** The cluster's message for a bad field has a position, the id and the value, which all vary. */
function withoutParticulars(message: string): string {
  return message.replace(/^\[\d+:\d+\] | in document with id .*/gs, "");
}

export function summaryLines(summary: ImportSummary): string[] {
  const { index, profile, indexed, read, seconds, withoutImage } = summary;
  return [
    ...(summary.profileCreated ? [`Created profile ${profile}.`] : []),
    `Indexed ${indexed} of ${read} products into ${index} in ${seconds} s.`,
    `Fields: ${summary.fields.join(", ")}`,
    `Images from: ${summary.imageFields.join(", ")} (choose others with --image-field)`,
    ...(withoutImage > 0 ? [`Products with no image: ${withoutImage}`] : []),
    ...summary.warnings.map((warning) => `Warning: ${warning}`),
    ...failureLines(summary, "notIndexed", "Not indexed"),
    ...failureLines(summary, "failedImages", "Indexed, but an image failed"),
  ];
}

function failureLines(summary: ImportSummary, kind: FailureGroup["kind"], title: string): string[] {
  const lines = summary.failures
    .filter((group) => group.kind === kind)
    .toSorted((one, other) => other.count - one.count)
    .flatMap(({ cause, count, examples }) => [
      `  ${count} x ${cause}`,
      ...examples.slice(0, EXAMPLES_PRINTED).map(({ id, line, detail }) => {
        const where = [line && `line ${line}`, id && `id ${id}`].filter(Boolean).join(", ");
        return `      ${[where, detail].filter(Boolean).join(": ")}`;
      }),
    ]);
  return lines.length > 0 ? ["", `${title}: ${summary[kind]}`, ...lines] : [];
}
