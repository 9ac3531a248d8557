import { Gauge, type Registry } from "prom-client";
import { isDiskLow, LOW_DISK_BYTES } from "./disk.ts";
import type { RunningModels } from "./models/running.ts";
import type { Nodes } from "./proxy/nodes.ts";

export const DEGRADABLE = ["cluster", "disk", "model"] as const;

export interface Degraded {
  part: (typeof DEGRADABLE)[number];
  /** Shown without a token, so it names no node's address and no folder. */
  reason: string;
}

export interface Health {
  /** From what is already known: asking never waits for the cluster. */
  degraded(): Degraded[];
  isStopping(): boolean;
  noteStopping(): void;
}

interface Parts {
  nodes: Nodes;
  dataDir: string;
  running: RunningModels;
  metrics: Registry;
}

export function createHealth({ nodes, dataDir, running, metrics }: Parts): Health {
  let stopping = false;

  function ofDisk(): string[] {
    const low = `under ${LOW_DISK_BYTES / 2 ** 20} MB are free for LOOKALIKE_DATA_DIR`;
    try {
      return isDiskLow(dataDir) ? [low] : [];
    } catch (error) {
      return [`LOOKALIKE_DATA_DIR cannot be read: ${(error as NodeJS.ErrnoException).code}`];
    }
  }

  const reasons: Record<Degraded["part"], () => string[]> = {
    cluster: () =>
      nodes.all.flatMap(({ failure }, at) =>
        failure() ? `node ${at + 1} of LOOKALIKE_UPSTREAM does not answer: ${failure()}` : [],
      ),
    disk: ofDisk,
    model: () =>
      running
        .inUse()
        .filter((embedder) => embedder.status().state === "failed")
        .map(({ model }) => `${model.name} cannot be loaded`),
  };

  new Gauge({
    name: "lookalike_degraded",
    help: "1 while health lists the part as degraded.",
    labelNames: ["part"],
    registers: [metrics],
    collect() {
      for (const part of DEGRADABLE) this.set({ part }, Number(reasons[part]().length > 0));
    },
  });

  return {
    degraded: () =>
      DEGRADABLE.flatMap((part) => reasons[part]().map((reason) => ({ part, reason }))),
    isStopping: () => stopping,
    noteStopping() {
      stopping = true;
    },
  };
}
