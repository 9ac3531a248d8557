import { setImmediate } from "node:timers/promises";

const TURN_MS = 2;

/** A map that lets the event loop turn every so often, so that searches get through a big bulk. */
export async function inTurns<In, Out>(
  inputs: Iterable<In>,
  handle: (input: In, at: number) => Out,
): Promise<Out[]> {
  const outputs: Out[] = [];
  let turnEnds = performance.now() + TURN_MS;
  for (const input of inputs) {
    outputs.push(handle(input, outputs.length));
    if (performance.now() < turnEnds) continue;
    await setImmediate();
    turnEnds = performance.now() + TURN_MS;
  }
  return outputs;
}
