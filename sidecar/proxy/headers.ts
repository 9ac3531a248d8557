const HOP_BY_HOP = [
  "connection",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
  // Node has already answered this one, and the other names the sidecar.
  "expect",
  "host",
];

/**
 * Makes a filter over a raw header list (name, value, name, ...) that keeps order, case and
 * repeats, and drops `names` with the headers that belong to one connection.
 */
export function headersWithout(...names: string[]): (raw: string[]) => string[] {
  const dropped = new Set([...HOP_BY_HOP, ...names]);
  return (raw) => {
    const kept: string[] = [];
    for (let at = 0; at < raw.length; at += 2) {
      const name = raw[at] as string;
      if (!dropped.has(name.toLowerCase())) kept.push(name, raw[at + 1] as string);
    }
    return kept;
  };
}

/** Plain, newline-delimited, or one of Elasticsearch's versioned spellings of either. */
export function isJsonType(contentType: string | undefined): boolean {
  return /^\s*application\/(vnd\.elasticsearch\+)?(x-nd)?json\b/i.test(contentType ?? "");
}

/** Elasticsearch's clients show a header of this form to their users. */
export function warningHeader(text: string): string[] {
  const printable = text.replace(/[^ -~]|["\\]/g, "'").slice(0, 500);
  return ["Warning", `299 Lookalike "${printable}"`];
}
