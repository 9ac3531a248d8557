import type { Layout } from "../../profiles/stored-shape.ts";

/** The other sidecars in front of the cluster, as far as writing is concerned. */
export interface Team {
  role: "single" | "primary" | "follower";
  /** Whether fetching and embedding for this document falls to this sidecar. */
  takes(layout: Layout, id: string): boolean;
  /** The names of the live sidecars on which this model is not ready. */
  lacking(modelId: string): string[];
  /** Tells the others that there are pending documents. */
  announce(): void;
  onAnnounced(listener: () => void): void;
  /** Before a client's write to a covered index is forwarded. Rejects if it must be refused. */
  clearWrite(): Promise<void>;
  /** Between reading documents and rewriting them: learns what the others have seen. */
  confirm(): Promise<void>;
  /** Work that `agreed` waits for, if it began before a change. */
  during<T>(work: () => Promise<T>): Promise<T>;
  /** Resolves once every write through any sidecar stores what the profiles ask for now. */
  agreed(signal?: AbortSignal): Promise<void>;
}

export const alone: Team = {
  role: "single",
  takes: () => true,
  lacking: () => [],
  announce: () => {},
  onAnnounced: () => {},
  clearWrite: async () => {},
  confirm: async () => {},
  during: (work) => work(),
  agreed: async () => {},
};
