/** Quick and repeatable by default. FUZZ_RUNS sets the number of cases, and FUZZ_SEED gives other ones. */
export const fuzzing = (runs) => ({
  numRuns: Number(process.env.FUZZ_RUNS ?? runs),
  seed: Number(process.env.FUZZ_SEED ?? 11),
});
