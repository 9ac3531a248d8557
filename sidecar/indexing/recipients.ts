/** Who may have another index's vectors for nothing: whoever could read them from the cluster. */
import type { IndexDescription } from "../cluster/indices.ts";
import { holderOf, namesIn, type Recipient } from "../images/holders.ts";
import { digestOf } from "../images/image-work.ts";
import { type Coverage, withLayout } from "../profiles/coverage.ts";
import { vectorFields } from "../profiles/dialect.ts";
import type { Layout } from "../profiles/stored-shape.ts";
import type { Caller } from "../proxy/caller.ts";
import type { Rights } from "../proxy/rights.ts";
import { createRecentCache } from "../recent-cache.ts";

const VERDICT_LIFE_MS = 5_000;
/** The cluster refuses to profile a search under document-level security. */
const PROFILED = JSON.stringify({ profile: true, size: 0, query: { match_none: {} } });

interface FieldCaps {
  indices: string[];
  fields: Record<string, { unmapped?: { indices?: string[] } } | undefined>;
}

/** Without a caller it is for the worker, which cannot tell who wrote a document. */
export type RecipientOf = (layout: Layout, index: IndexDescription, caller?: Caller) => Recipient;

interface Parts {
  coverage: Coverage;
  rights: Rights;
  /** The sidecar has no credentials, so whatever it reads, anyone can. */
  isOpen: boolean;
}

export function createRecipients({ coverage, rights, isOpen }: Parts): RecipientOf {
  const verdicts = createRecentCache<boolean>(() => VERDICT_LIFE_MS);

  /** `_has_privileges` grants `read` also where only some documents or fields are shown. */
  async function seesAll({ post }: Caller, layout: Layout, expression: string): Promise<boolean> {
    const { space } = layout;
    const target = (route: string): string =>
      `/${encodeURIComponent(expression)}/${route}&ignore_unavailable=true`;
    const vectors = encodeURIComponent(vectorFields(space, "*").join());
    const [{ covered }, { indices, fields }] = await Promise.all([
      coverage.recent(expression),
      post<FieldCaps>(target(`_field_caps?fields=${vectors}&include_unmapped=true`), "{}"),
      post(target("_search?filter_path=took"), PROFILED),
    ]);
    const shows = (index: string, field: string): boolean =>
      fields[field] !== undefined && !fields[field].unmapped?.indices?.includes(index);
    return covered
      .filter(({ name }) => indices.includes(name))
      .every((index) =>
        withLayout(index, layout).slots.every((slot) =>
          vectorFields(space, slot).some((field) => shows(index.name, field)),
        ),
      );
  }

  async function mayRead(caller: Caller, layout: Layout, names: string[]): Promise<boolean> {
    const readable = await rights.among(caller, names, "read");
    if (readable.size === 0) return false;
    // An index that is gone shows no limits, so the profile's other indices answer for it.
    const expression = [...new Set([...readable, ...layout.profile.indices])].join();
    const key = `${digestOf(caller.identity())} ${layout.space.id} ${expression}`;
    return verdicts.get(key, () => seesAll(caller, layout, expression));
  }

  return (layout, index, caller) => {
    const name = holderOf(index);
    const answers = new Map<string, Promise<boolean>>();

    async function judge(names: string[]): Promise<boolean> {
      if (isOpen || names.includes(name)) return true;
      // Whatever is not a clear yes only costs a question to the image's host.
      return caller !== undefined && mayRead(caller, layout, names).catch(() => false);
    }

    function mayTake(holders: string): Promise<boolean> {
      const answer = answers.get(holders) ?? judge(namesIn(holders));
      answers.set(holders, answer);
      return answer;
    }

    return { name, mayTake };
  };
}
