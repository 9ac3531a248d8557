import type { CoveredIndex } from "../profiles/coverage.ts";
import type { Layout } from "../profiles/stored-shape.ts";
import type { PlanStore } from "../store/plans.ts";
import type { ProbeSettings, ProvenProbing } from "./plans.ts";

const VERSION = 3;

/** What has been shown to hold on one index, with the vectors of one model. */
export interface Proven {
  version: typeof VERSION;
  /** At most one for each codebook, so that a switch or a roll-back finds its plan ready. */
  probings: ProvenProbing[];
  /** Even a scan has missed the target. */
  exact: boolean;
  /** What the last tuning went by. */
  tuned?: { products: number; target: number; codebooks: number[] };
  /** An audit has withdrawn this plan, so the next one must be wider. */
  failed?: ProbeSettings;
}

export interface ProvenPlans {
  /** A rebuilt index has none of its own, and is lent the latest of its profile. */
  of(index: CoveredIndex): Proven;
  update(index: CoveredIndex, change: (own: Proven) => Partial<Proven>): void;
  forget(layout: Layout): void;
  /** Drops what is held in memory, after the store has changed underneath. */
  reload(): void;
}

const NOTHING: Proven = { version: VERSION, probings: [], exact: false };

export function createProvenPlans(store: PlanStore<Proven>, onChange: () => void): ProvenPlans {
  // A plan of another version was not proven in the way that this one means.
  const load = () => store.list().filter(({ plan }) => plan?.version === VERSION);
  let rows = load();
  const ofProfile = ({ layout }: CoveredIndex) =>
    rows.filter(
      ({ profile, space }) => profile === layout.profile.name && space === layout.space.id,
    );
  const own = (index: CoveredIndex): Proven | undefined =>
    ofProfile(index).find(({ indexUuid }) => indexUuid === index.uuid)?.plan;

  function of(index: CoveredIndex): Proven {
    const proven = own(index);
    if (proven) return proven;
    // The search ends at a plan that was withdrawn, which an older build would lend again.
    const lender = ofProfile(index).find(({ plan }) => plan.probings.length > 0 || plan.failed);
    return {
      ...NOTHING,
      probings: lender?.plan.probings.map((each) => ({ ...each, lent: true })) ?? [],
    };
  }

  return {
    of,
    reload() {
      rows = load();
      onChange();
    },
    update(index, change) {
      const before = of(index);
      const plan = { ...before, ...change(before) };
      const { profile, space } = index.layout;
      const written = space.written.map(({ id }) => id);
      plan.probings = plan.probings.filter(({ codebook }) => written.includes(codebook));
      const row = { indexUuid: index.uuid, profile: profile.name, space: space.id, plan };
      store.set(row);
      rows = [row, ...rows.filter((old) => old.indexUuid !== index.uuid || old.space !== space.id)];
      onChange();
    },
    forget({ profile, space }) {
      store.remove(profile.name, space.id);
      rows = rows.filter((row) => row.profile !== profile.name || row.space !== space.id);
    },
  };
}
