import { setImmediate } from "node:timers/promises";

const TURN_MS = 2;

/** A `some` that lets the event loop turn every so often, so that searches get through a big bulk. */
export async function someInTurns<In>(
  inputs: Iterable<In>,
  test: (input: In) => boolean,
): Promise<boolean> {
  let turnEnds = performance.now() + TURN_MS;
  for (const input of inputs) {
    if (test(input)) return true;
    if (performance.now() < turnEnds) continue;
    await setImmediate();
    turnEnds = performance.now() + TURN_MS;
  }
  return false;
}

export async function eachInTurns<In>(
  inputs: Iterable<In>,
  handle: (input: In) => unknown,
): Promise<void> {
  await someInTurns(inputs, (input) => {
    handle(input);
    return false;
  });
}

export async function inTurns<In, Out>(
  inputs: Iterable<In>,
  handle: (input: In, at: number) => Out,
): Promise<Out[]> {
  const outputs: Out[] = [];
  await eachInTurns(inputs, (input) => outputs.push(handle(input, outputs.length)));
  return outputs;
}
