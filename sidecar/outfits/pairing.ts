/** Which categories are worn together. */

export interface Pairing {
  category: string;
  /** Categories that outfits show with it, the most frequent first. */
  partners: string[];
  /** Categories that outfits keep from it, as jeans from trousers. */
  rivals: string[];
}

const MAX_CATEGORIES = 256;
/** Rivals meet less often than this share of what chance gives. With 1 added to both, it takes evidence. */
const RIVAL_LIFT = 0.25;
/** A category is its own rival unless outfits show otherwise, as they may for jewellery. */
const OWN = { lift: 0.5, pairs: 3, errors: 2 };

/** Each pair within a category is met twice. A few stylists' alternatives must not pass by luck. */
function pairsWithItself(met: number, byChance: number): boolean {
  const least = (OWN.lift * byChance) / 2;
  return met / 2 >= Math.max(OWN.pairs, least + OWN.errors * Math.sqrt(least));
}

export function countEach<Key>(keys: Iterable<Key>): Map<Key, number> {
  const counts = new Map<Key, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return new Map([...counts].sort(([, a], [, b]) => b - a));
}

/** Takes the categories of each outfit's products. */
export function learnPairings(outfits: string[][]): Pairing[] {
  const names = [...countEach(outfits.flat()).keys()].slice(0, MAX_CATEGORIES);
  const rows = new Map(names.map((name) => [name, { total: 0, met: new Map<string, number>() }]));
  let total = 0;
  for (const outfit of outfits) {
    for (const [at, category] of outfit.entries()) {
      const row = rows.get(category);
      for (const [otherAt, other] of outfit.entries()) {
        if (!row || at === otherAt || !rows.has(other)) continue;
        row.met.set(other, (row.met.get(other) ?? 0) + 1);
        row.total++;
        total++;
      }
    }
  }
  return [...rows].map(([category, row]) => {
    const met = (other: string): number => row.met.get(other) ?? 0;
    const rivals = names.filter((other) => {
      const byChance = (row.total * (rows.get(other)?.total ?? 0)) / (total || 1);
      return other === category
        ? !pairsWithItself(met(other), byChance)
        : (met(other) + 1) / (byChance + 1) < RIVAL_LIFT;
    });
    const partners = [...row.met.keys()].filter((other) => !rivals.includes(other));
    return { category, partners: partners.sort((a, b) => met(b) - met(a)), rivals };
  });
}

/** A category that no outfit held is only its own rival. */
export const rivalsOf = (pairings: Pairing[], category: string): string[] =>
  pairings.find((each) => each.category === category)?.rivals ?? [category];
